// Draws each element with data-chart from its data-values, in the page's own colours.

// Plotly reads a subset of HTML in labels and hovers, so corpus text is escaped first.
// Even our own <b> would not do: it becomes a style attribute, which the policy refuses.
const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const clipped = (text, most) => ([...text].length > most ? [...text].slice(0, most - 1).join("") + "…" : text);
const token = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const series = (index) => token(index ? "second" : "accent");

const axis = (title, more) => ({
  title: { text: title, standoff: 8 },
  gridcolor: token("line"),
  linecolor: token("edge"),
  zeroline: false,
  automargin: true,
  fixedrange: true,
  ...more,
});

const charts = {
  histogram({ all, frequent, marks }) {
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

  map({ words, marked }, element) {
    const dots = (name, rows, marker) => ({
      type: "scatter",
      mode: "markers",
      name,
      x: rows.map((row) => row.tf),
      y: rows.map((row) => row.entropy),
      text: rows.map((row) => plain(clipped(row.word, 60))),
      customdata: rows.map((row) => row.word),
      marker,
      hovertemplate: "%{text}<br>%{x:,} times · %{y:.2f} bits<extra></extra>",
    });
    const label = (row, more) => ({
      text: plain(clipped(row.word, 20)), x: Math.log10(row.tf), y: row.entropy, showarrow: false,
      font: { family: token("serif"), size: 13, color: token("ink") }, ...more,
    });
    // A dot beneath a marked one would take its hover and its click.
    const free = words.filter((row) => !marked.some((mark) => mark.tf === row.tf && Math.abs(mark.entropy - row.entropy) < 1e-6));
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
          ...edges.lowest.map((row) => label(row, { yshift: -9, xanchor: "left" })),
          ...edges.highest.map((row) => label(row, { yshift: 9, xanchor: "right" })),
          ...marked.map((row) => label(row, { yshift: 22, bgcolor: token("card"), bordercolor: token("ink"), borderpad: 3 })),
        ],
      },
    };
  },

  // A few groups lie flat, with room for their names. Many, such as months, stand in a row.
  groups({ rows }, element) {
    const isFew = rows.length <= 12;
    const [names, values] = isFew ? ["y", "x"] : ["x", "y"];
    // Bars stand at numbers, since Plotly would read some names as dates.
    const places = rows.map((_, place) => place);
    const step = isFew ? 1 : Math.ceil((rows.length * 90) / element.clientWidth);
    const ticks = places.filter((place) => place % step === 0);
    return {
      data: [{
        type: "bar",
        orientation: isFew ? "h" : "v",
        [names]: places,
        [values]: rows.map((row) => row.per_million),
        customdata: rows.map((row) => [plain(clipped(row.group_name, 60)), row.per_million, row.tf, row.df]),
        marker: { color: series(0) },
        hovertemplate:
          "%{customdata[0]}<br>%{customdata[1]:,.1f} per million tokens<br>" +
          "%{customdata[2]:,} times in %{customdata[3]:,} documents<extra></extra>",
      }],
      layout: {
        bargap: rows.length > 60 ? 0 : 0.35,
        [`${names}axis`]: axis("", {
          showgrid: false, autorange: isFew ? "reversed" : true, ticklabelstandoff: 6, tickvals: ticks,
          ticktext: ticks.map((place) => plain(clipped(rows[place].group_name, isFew ? 22 : 10))),
        }),
        [`${values}axis`]: axis("per million tokens", { rangemode: "nonnegative" }),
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
  return Plotly.react(element, data, { ...theme, ...layout }, { displayModeBar: false, responsive: true, showTips: false });
}

for (const element of document.querySelectorAll("[data-chart]")) {
  draw(element).then(() => {
    if (!element.dataset.link) return;
    element.on("plotly_click", ({ points }) => {
      const target = new URL(element.dataset.link, location.href);
      target.searchParams.set("q", points[0].customdata);
      location.assign(target);
    });
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw(element));
}
