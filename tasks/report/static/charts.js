// Draws each chart when it first comes into view, so a page of 500 series opens at once.
(async () => {
  const unpack = (element) => {
    const bytes = Uint8Array.from(atob(element.textContent), (letter) => letter.charCodeAt(0));
    return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  };

  // A report carries Plotly inside it; a served page has loaded it already.
  const embedded = document.getElementById("plotly");
  if (embedded) {
    const script = document.createElement("script");
    script.textContent = await unpack(embedded);
    document.head.append(script);
  }

  const { template, figures } = JSON.parse(await unpack(document.getElementById("figures")));
  // Dragging zooms with a mouse, but a finger must still scroll the page.
  const dragmode = matchMedia("(pointer: coarse)").matches ? false : "zoom";
  const watcher = new IntersectionObserver((entries) => {
    for (const { isIntersecting, target } of entries) {
      if (!isIntersecting) continue;
      watcher.unobserve(target);
      const { data, layout } = figures[target.dataset.figure];
      if (layout.height) target.style.height = `${layout.height}px`;
      Plotly.newPlot(target, data, { ...layout, template, dragmode }, { displayModeBar: false, responsive: true });
    }
  }, { rootMargin: "600px" });
  document.querySelectorAll("[data-figure]").forEach((holder) => watcher.observe(holder));
})();
