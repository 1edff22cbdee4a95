for (const figure of document.querySelectorAll("figure")) {
  figure.querySelector("button").addEventListener("click", () => {
    const svg = new XMLSerializer().serializeToString(figure.querySelector("svg"));
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    link.download = `${figure.dataset.name}.svg`;
    link.click();
  });
}
