// Draws each element with data-chart from its data-values, in the page's own colours.

// Plotly reads a subset of HTML in labels and hovers, so corpus text is escaped first.
// Even our own <b> would not do: it becomes a style attribute, which the policy refuses.
const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const clipped = (text, most) => ([...text].length > most ? [...text].slice(0, most - 1).join("") + "…" : text);
const token = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const series = (index) => token(["accent", "second", "third", "fourth", "fifth", "sixth"][index]);

const DOUBLE_CLICK_MS = 400;
const MEASURES = { per_million: "per million tokens", tf: "occurrences", df: "documents" };

function address(link, parameters) {
  const target = new URL(link, location.href);
  for (const [name, value] of Object.entries(parameters)) target.searchParams.set(name, value);
  return target.href;
}

const axis = (title, more) => ({
  title: title ? { text: title, standoff: 8 } : null,
  gridcolor: token("line"),
  linecolor: token("edge"),
  zeroline: false,
  automargin: true,
  fixedrange: true,
  ...more,
});

// Each gives Plotly's data and layout. A trace's `links` and an annotation's `link` are what a click opens.
const charts = {
  histogram({ all, frequent, words, entropies }) {
    const marks = words.map((word, index) => ({ word, index, entropy: entropies[index] })).filter((mark) => mark.entropy !== null);
    const middle = Math.max(...all.map((bin) => bin.to)) / 2;
    const bars = (name, bins, color) => ({
      type: "bar",
      name,
      x: bins.map((bin) => (bin.from + bin.to) / 2),
      y: bins.map((bin) => bin.words),
      customdata: bins.map((bin) => [bin.from, bin.to]),
      marker: { color: token(color) },
      hovertemplate: `${name} from %{customdata[0]:.2f} to %{customdata[1]:.2f} bits: %{y:,}<extra></extra>`,
    });
    return {
      data: [bars("all words", all, "line"), bars("frequent words", frequent, "edge")],
      layout: {
        barmode: "overlay",
        bargap: 0.12,
        showlegend: true,
        xaxis: axis("← specific · entropy in bits · generic →", { showgrid: false }),
        yaxis: axis("words", { type: "log", dtick: 1, tickformat: "~s" }),
        shapes: marks.map(({ entropy, index }) => ({
          type: "line", x0: entropy, x1: entropy, yref: "paper", y0: 0, y1: 1 - index / 9,
          line: { color: series(index), width: 2 },
        })),
        annotations: marks.map(({ word, entropy, index }) => ({
          text: plain(clipped(word, 24)), x: entropy, yref: "paper", y: 1 - index / 9, showarrow: false,
          xanchor: entropy > middle ? "right" : "left", xshift: entropy > middle ? -3 : 3, yanchor: "top",
          bgcolor: token("card"), font: { color: series(index), family: token("serif"), size: 15 },
        })),
      },
    };
  },

  map({ words, marked, link }, element) {
    const dots = (name, rows, marker) => ({
      type: "scatter",
      mode: "markers",
      name,
      x: rows.map((row) => row.tf),
      y: rows.map((row) => row.entropy),
      text: rows.map((row) => plain(clipped(row.word, 60))),
      links: rows.map((row) => address(link, { q: row.word })),
      marker,
      hovertemplate: "%{text}<br>%{x:,} times · %{y:.2f} bits<extra></extra>",
    });
    const label = (row, more) => ({
      text: plain(clipped(row.word, 20)), x: Math.log10(row.tf), y: row.entropy, showarrow: false,
      link: address(link, { q: row.word }), captureevents: true,
      font: { family: token("serif"), size: 13, color: token("ink") }, ...more,
    });
    // Plotly gives a click to the nearest of all dots, so a blank label covers each marked one.
    const cover = (row) => label(row, {
      text: " ", width: 16, height: 16, borderpad: 0,
      hovertext: `${plain(clipped(row.word, 60))}<br>${row.tf.toLocaleString("en")} times · ${row.entropy.toFixed(2)} bits`,
    });
    const free = words.filter((row) => !marked.some((mark) => mark.word === row.word));
    const edges = outline(free, Math.floor(element.clientWidth / 95));
    return {
      data: [
        dots("words", free.filter((row) => !row.is_stop), { color: series(0), size: 6, opacity: 0.45 }),
        dots("stop words", free.filter((row) => row.is_stop), { color: series(1), size: 6, opacity: 0.7, symbol: "diamond" }),
        { ...dots("marked", marked, { color: token("ink"), size: 12, line: { color: token("card"), width: 2 } }), showlegend: false },
      ],
      layout: {
        showlegend: true,
        xaxis: axis("occurrences", { type: "log", dtick: 1, tickformat: "~s", fixedrange: false }),
        yaxis: axis("← specific · entropy in bits · generic →", { fixedrange: false }),
        annotations: [
          ...marked.map(cover),
          ...marked.map((row) => label(row, { yshift: 22, bgcolor: token("card"), bordercolor: token("ink"), borderpad: 3, crowded: "raise" })),
          ...edges.lowest.map((row) => label(row, { yshift: -9, xanchor: "left", crowded: "hide" })),
          ...edges.highest.map((row) => label(row, { yshift: 9, xanchor: "right", crowded: "hide" })),
        ],
      },
    };
  },

  // Dates and numbers make lines. Categories make bars, which lie flat while there is room for their names.
  trend({ buckets, series: phrases, isOrdered, measure, link, filter }, element) {
    const isLine = isOrdered && buckets.length > 2;
    const isFlat = !isOrdered && buckets.length * phrases.length <= element.clientHeight / 20;
    const [names, values] = isFlat ? ["y", "x"] : ["x", "y"];
    // Points stand at numbers, since Plotly would read some names as dates.
    const isNumeric = isLine && buckets.every((bucket) => Number.isFinite(Number(bucket)));
    const places = buckets.map((bucket, place) => (isNumeric ? Number(bucket) : place));
    const step = isOrdered ? Math.ceil((buckets.length * 110) / element.clientWidth) : 1;
    const ticks = isNumeric ? { tickformat: "~f" } : {
      tickvals: places.filter((place) => place % step === 0),
      ticktext: buckets.filter((_, place) => place % step === 0).map((bucket) => plain(clipped(bucket, isFlat ? 22 : 14))),
    };
    return {
      data: phrases.map((phrase, index) => ({
        type: isLine ? "scatter" : "bar",
        name: plain(clipped(phrase.pattern, 40)),
        ...(isLine ? { mode: "lines+markers", line: { width: 1.5 }, cliponaxis: false } : { orientation: isFlat ? "h" : "v" }),
        marker: { color: series(index), size: buckets.length > 80 ? 3.5 : 6 },
        [names]: places,
        [values]: phrase[measure],
        links: buckets.map((bucket, at) => phrase.tf[at] && address(link, { q: phrase.pattern, [filter]: bucket })),
        customdata: buckets.map((bucket, at) => [plain(clipped(bucket, 60)), phrase.per_million[at], phrase.tf[at], phrase.df[at]]),
        hovertemplate:
          "%{customdata[0]} · %{fullData.name}<br>%{customdata[1]:,.1f} per million tokens<br>" +
          "%{customdata[2]:,} times in %{customdata[3]:,} documents<extra></extra>",
      })),
      layout: {
        bargap: 0.35,
        showlegend: phrases.length > 1,
        [`${names}axis`]: axis("", { showgrid: false, autorange: isFlat ? "reversed" : true, ticklabelstandoff: 6, ...ticks }),
        [`${values}axis`]: axis(MEASURES[measure], { rangemode: "tozero" }),
      },
    };
  },
};

// The words to label: the lowest and the highest in each vertical strip of the map.
function outline(words, count) {
  const widest = Math.log(Math.max(2, ...words.map((row) => row.tf)));
  const strips = Map.groupBy(words, (row) => Math.round((Math.log(row.tf) / widest) * count));
  const sorted = [...strips.values()].map((strip) => strip.toSorted((a, b) => a.entropy - b.entropy));
  return {
    lowest: sorted.map((strip) => strip[0]).filter((row) => row.entropy > 0),
    highest: sorted.filter((strip) => strip.length > 1 && strip.at(-1).tf > 1).map((strip) => strip.at(-1)),
  };
}

// A label that lies under another would open the other's word. So it is raised, or hidden, as its `crowded` says.
function untangle(element) {
  const [taken, changes] = [[], {}];
  const isFree = (box) => taken.every((other) => box.right <= other.left || other.right <= box.left || box.bottom <= other.top || other.bottom <= box.top);
  for (const [index, { crowded, yshift }] of (element.layout.annotations ?? []).entries()) {
    const box = element.querySelector(`.annotation[data-index="${index}"] .bg`)?.getBoundingClientRect();
    if (!box) continue;
    const { y } = box;
    while (crowded === "raise" && !isFree(box)) box.y -= 4;
    if (box.y !== y) changes[`annotations[${index}].yshift`] = yshift + y - box.y;
    if (crowded === "hide" && !isFree(box)) changes[`annotations[${index}].visible`] = false;
    else taken.push(box);
  }
  return Object.keys(changes).length && Plotly.relayout(element, changes);
}

function draw(element) {
  const { data, layout } = charts[element.dataset.chart](JSON.parse(element.dataset.values), element);
  const theme = {
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { family: token("sans"), size: 12, color: token("muted") },
    hoverlabel: { bgcolor: token("card"), bordercolor: token("edge"), font: { family: token("sans"), color: token("ink") } },
    hovermode: "closest",
    margin: { t: 8, r: 8, b: 8, l: 8 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    showlegend: false,
  };
  // No mode bar: it has a button that uploads the chart.
  const config = { displayModeBar: false, responsive: true, showTips: false, doubleClickDelay: DOUBLE_CLICK_MS };
  return Plotly.react(element, data, { ...theme, ...layout }, config).then(untangle);
}

// Where a chart zooms, a click waits to see whether it is the first of two, which zoom out.
function followClicks(element) {
  const zooms = !element.layout.xaxis.fixedrange;
  let timer, isSecondPress, pressed = -Infinity;
  const open = (link) => {
    if (link && !isSecondPress) timer = setTimeout(() => location.assign(link), zooms ? DOUBLE_CLICK_MS : 0);
  };
  element.on("plotly_click", ({ points: [point] }) => open(point.data.links?.[point.pointIndex]));
  element.on("plotly_clickannotation", ({ annotation }) => open(annotation.link));
  if (!zooms) return;
  element.addEventListener("pointerdown", ({ timeStamp }) => {
    clearTimeout(timer);
    [isSecondPress, pressed] = [timeStamp - pressed < DOUBLE_CLICK_MS, timeStamp];
  }, true);
  // Plotly does not see a double click on a label.
  element.addEventListener("dblclick", () => Plotly.relayout(element, { "xaxis.autorange": true, "yaxis.autorange": true }));
}

// Plotly is large, so only a page with a chart loads it.
export async function drawCharts(region) {
  const elements = region.querySelectorAll("[data-chart]");
  if (elements.length && !window.Plotly) {
    await new Promise((onload) => document.head.append(Object.assign(document.createElement("script"), { src: "/plotly.js", onload })));
  }
  for (const element of elements) {
    draw(element).then(() => followClicks(element));
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw(element));
  }
}
