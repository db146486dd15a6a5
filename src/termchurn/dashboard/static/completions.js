// Lists what the search box's last word may become. The arrow keys move through the list.

const PAUSE_MS = 120;

export function offerCompletions(form) {
  const [box, list] = [form.elements.q, form.querySelector(".completions")];
  let timer;

  async function complete() {
    const [typed, address] = [box.value, new URL(form.dataset.completions, location.href)];
    address.searchParams.set("q", typed);
    const found = await fetch(address).then((response) => response.json()).catch(() => []);
    if (box.value === typed) list.replaceChildren(...found.map(item));
  }

  box.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(complete, PAUSE_MS);
  });

  form.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") event.target.blur();
    if (!step) return;
    event.preventDefault();
    const stops = [box, ...list.querySelectorAll("a")];
    stops.at((stops.indexOf(event.target) + step) % stops.length).focus();
  });
}

function item({ text, tf, href }) {
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const [row, link] = [element("li"), element("a", { href, tabIndex: -1 })];
  link.append(element("bdi", { textContent: text }), element("small", { textContent: tf.toLocaleString("en") }));
  row.append(link);
  return row;
}
