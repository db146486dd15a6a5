from termchurn.cli import main

main()
