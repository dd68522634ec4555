// Evaluates to a browsertest.Page, less the faults that only the browser's events show.
(() => {
  const faults = [];
  const all = (selector, within = document) => [...within.querySelectorAll(selector)];
  const fault = (what) => faults.push(`at ${innerWidth} px, ${what}`);

  // Folded code must fit too. It is folded again for the next screenshot.
  all("details").forEach((d) => (d.open = true));
  for (const box of [document.documentElement, ...all(".scroll, pre, figure")]) {
    if (box.scrollWidth > box.clientWidth + 1) {
      fault(`${box.tagName} overflows: ${box.innerText.slice(0, 60)}`);
    }
  }
  all("details").forEach((d) => (d.open = false));
  if (document.scripts.length > 0) fault("there is a script");

  const charts = [];
  for (const figure of all("figure")) {
    const title = figure.querySelector("figcaption").innerText;
    const picture = figure.querySelector(":scope > svg");
    const frame = picture.getBoundingClientRect();
    charts.push(title);

    // Axes, grids and marks are greys. Data is not.
    const isColoured = (paint) => {
      const channels = (paint.match(/\d+/g) ?? [0]).slice(0, 3).map(Number);
      return Math.max(...channels) - Math.min(...channels) > 40;
    };
    const isData = (path) => {
      const style = getComputedStyle(path);
      return path.getTotalLength() > 0 && (isColoured(style.stroke) || isColoured(style.fill));
    };
    if (frame.width < 250 || !all("path", picture).some(isData)) fault(`"${title}" shows no data`);

    for (const label of all("text", picture)) {
      const box = label.getBoundingClientRect();
      const slack = 2;
      if (box.left < frame.left - slack || box.right > frame.right + slack || box.top < frame.top - slack || box.bottom > frame.bottom + slack) {
        fault(`"${label.textContent}" is cut off in "${title}"`);
      }
    }
  }
  return { charts, faults, text: document.body.innerText };
})();
