for (const figure of document.querySelectorAll("figure")) {
  const picture = figure.querySelector("svg");
  // A wide picture shrinks to the page only while its text stays legible, and then scrolls.
  picture.parentElement.style.minWidth = `${0.65 * picture.getAttribute("width")}px`;

  figure.querySelector("button").addEventListener("click", () => {
    const svg = new XMLSerializer().serializeToString(picture);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    link.download = `${figure.dataset.name}.svg`;
    link.click();
  });
}
