// Appended to a profile's page: uses it as a reader would, and puts what it finds in the page.
{
  const findings = [`markup ${document.querySelectorAll("img, b").length}`, `heading ${$("h1").textContent}`,
                    `heaviest ${$("#heaviest").tBodies[0].rows[0].cells[2].textContent}`];
  const frameOf = text => drawn.find(frame => frame.node.label.text.includes(text));
  const colourAt = frame => pen.getImageData(frame.x + frame.width / 2, frame.y + 1, 1, 1).data.slice(0, 3);
  const point = (type, frame) => {
    const box = canvas.getBoundingClientRect();
    canvas.dispatchEvent(new PointerEvent(type, {clientX: box.left + frame.x + frame.width / 2,
                                                 clientY: box.top + frame.y + ROW / 2}));
  };
  const isWhole = text => Math.round(frameOf(text).width) === scroller.clientWidth;

  point("pointermove", frameOf("<img"));
  findings.push(`tip ${tip.textContent.replaceAll("\n", " / ")}`);

  findings.push(`narrow ${!isWhole("Work.light")}`);
  point("click", frameOf("Work.light"));
  findings.push(`zoomed ${isWhole("Work.light") && !frameOf("Work.heavy")}`);
  dispatchEvent(new KeyboardEvent("keydown", {key: "Escape"}));
  findings.push(`back ${!isWhole("Work.light")}`);

  $("#search").value = "WORK.HEAVY";
  $("#search").dispatchEvent(new Event("input"));
  findings.push(`colour ${colourAt(frameOf("Work.heavy"))}`, `others ${colourAt(frameOf("Work.light"))}`,
                `found ${$("#matched").textContent.includes(share(frameOf("Work.heavy").node.total))}`);

  $("#merge").click();
  findings.push(`merged ${!frameOf("[main]") && frameOf("Work.main").node.depth === 1}`);
  $("#invert").click();
  findings.push(`inverted ${frameOf("Work.mix").node.depth === 1}`, `markup ${document.querySelectorAll("img, b").length}`);
  document.documentElement.textContent = `\n${findings.join("\n")}\n`;
}
