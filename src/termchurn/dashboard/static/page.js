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
    }
  }
}

offerCompletions(document.querySelector("[data-completions]"));
drawCharts(document);
awaitResult();
