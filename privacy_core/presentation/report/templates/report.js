// Page one gives up a little type size rather than run on to a second page.
const summary = document.getElementById("summary");
const pageHeight = parseFloat(getComputedStyle(summary).minHeight);
for (let size = 10; size >= 7.25; size -= 0.25) {
  summary.style.fontSize = `${size}pt`;
  if (parseFloat(getComputedStyle(summary).height) <= pageHeight + 0.5) break;
}

// A sheet is as wide on screen as on paper, so nothing need be redrawn for printing.
for (const place of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(place.dataset.figure);
  const { fontFamily: family, color } = getComputedStyle(place);
  const onPaper = { width: place.clientWidth, font: { ...layout.font, family, color } };
  Plotly.newPlot(place, data, { ...layout, ...onPaper }, {
    displaylogo: false,
    modeBarButtons: [["toImage"]],
    toImageButtonOptions: { filename: place.dataset.title, scale: 3 },
  });
}
