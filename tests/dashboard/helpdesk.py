"""A year of tickets, with a burst in the last week, three dates, and some that have none."""

import random
from datetime import date, timedelta

from running import write_jsonl

import termchurn

CHINESE = "我们的打印机在更新驱动程序之后无法连接到办公室的无线网络请尽快派人处理谢谢"
_REQUESTS = [
    "Please send a refund for the {}, as it came broken.",
    "There is a duplicate charge for my {}, so I want a refund.",
    "My {} stops after an hour, and my {} stops too.",
    "How do I clean the {} when the light is red?",
]
_THINGS = ["printer", "scanner", "router", "monitor", "keyboard"]


def build_helpdesk_store(folder):
    chance, first, tickets = random.Random(1), date(2023, 3, 20), []

    def add(day, text):
        dates = {"closed": day + timedelta(chance.randrange(40)), "due": day + timedelta(30), "created": day}
        product = chance.choice(["home", "office", None])
        tickets.append(
            {"id": f"T{len(tickets)}", "text": text, "product": product} | {n: str(d) for n, d in dates.items()}
        )

    for number in range(364 * 2):
        add(first + timedelta(number // 2), _REQUESTS[number % 4].format(*chance.sample(_THINGS, 2)))
    for number in range(15):
        add(first + timedelta(358 + number % 5), f"Login loop, on the {chance.choice(_THINGS)}.")
    for number in range(3):
        add(first, f"Order {CHINESE * 9}")
        tickets.append({"id": f"fax{number}", "text": f"The fax number {number} is silent."})
    path = write_jsonl(folder / "tickets.jsonl", tickets)
    return termchurn.run(path, store=folder / "store", workers=1, window=2, repeats=12)
