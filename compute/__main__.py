"""What the launcher starts: `mpiexec -n WORKERS+1 python -m termchurn.compute JOB_FILE`."""

from termchurn.compute.lifetime import end_with_parent, loading

if __name__ == "__main__":
    end_with_parent()
    with loading():
        from termchurn.compute.rank import main
    main()
