// Comforts. Every form and link also works without them.

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea, select");
  if (event.key === "/" && !isTyping && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    document.getElementById("find").focus();
  } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("textarea")) {
    event.target.form.requestSubmit();
  }
});

// A concordance scans the corpus, so the page does not wait for it. The placeholder links to the full one.
for (const placeholder of document.querySelectorAll("[data-lines]")) {
  fetch(placeholder.dataset.lines)
    .then((response) => response.text())
    .then((html) => {
      const lines = new DOMParser().parseFromString(html, "text/html").getElementById("lines");
      if (lines) placeholder.replaceWith(lines);
    })
    .catch(() => {});
}
