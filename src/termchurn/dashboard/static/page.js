// Comforts. Every form and link also works without them.

import { drawCharts } from "./charts.js";
import { offerCompletions } from "./completions.js";

const POLL_MS = 1000;

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea, select");
  if (event.key === "/" && !isTyping && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    document.getElementById("find").select();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea")) {
    event.target.form.requestSubmit();
  } else if (event.key === "Escape") {
    document.getElementById("picker")?.removeAttribute("open");
  }
});

// An address holds only what was filled in.
document.addEventListener("formdata", ({ formData }) => {
  const filled = [...formData].filter(([, value]) => value !== "");
  for (const name of new Set(formData.keys())) formData.delete(name);
  for (const [name, value] of filled) formData.append(name, value);
});

// A text that is too long for the address stays in this tab, so that a change of slice does not lose it.
function keepLongText() {
  const notice = document.querySelector("[data-omitted]");
  if (!notice) return;
  const { omitted, form: id, isPresent } = notice.dataset;
  const form = document.getElementById(id);
  const kept = JSON.parse(sessionStorage.getItem("long text"));
  if (isPresent !== undefined) {
    sessionStorage.setItem("long text", JSON.stringify({ omitted, fields: [...new FormData(form)] }));
  } else if (kept?.omitted === omitted) {
    for (const [name, value] of kept.fields) form.elements[name].value = value;
    // Going back must not post it yet again.
    if (performance.getEntriesByType("navigation")[0].type === "back_forward") notice.remove();
    else form.requestSubmit();
  }
}

// Only the part that waits is replaced, so what is being typed elsewhere stays.
async function awaitResult() {
  let waiting;
  while ((waiting = document.querySelector("[data-waiting]"))) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const html = await fetch(location.href).then((response) => response.text(), () => "");
    const fresh = new DOMParser().parseFromString(html, "text/html");
    const [id, still] = [waiting.dataset.waiting, fresh.querySelector("[data-waiting]")];
    if (still?.dataset.waiting === id) {
      if (!still.isEqualNode(waiting)) waiting.replaceWith(still);
    } else if (fresh.getElementById("page")) {
      const region = fresh.getElementById(id) ?? fresh.getElementById("page");
      document.getElementById(region.id).replaceWith(region);
      document.title = fresh.title;
      drawCharts(region);
      keepLongText();
    }
  }
}

offerCompletions(document.querySelector("[data-completions]"));
drawCharts(document);
keepLongText();
awaitResult();
