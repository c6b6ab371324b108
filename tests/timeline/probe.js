// Appended to a timeline's page: uses it as a reader would, and puts what it finds in the page.
{
  const findings = [];
  const hover = (x, y) => canvas.dispatchEvent(new PointerEvent("pointermove", {clientX: x, clientY: y}));
  const box = () => canvas.getBoundingClientRect();
  const rowOf = lane => AXIS + (lanes.indexOf(lane) + 0.5) * ROW - scroller.scrollTop;
  findings.push(`lanes ${lanes.length}`, `markup ${document.querySelectorAll("img, b").length}`);

  const longest = spans.filter(span => span.cat === "lock" && span.name.includes("Till"))
                       .reduce((best, span) => span.dur > best.dur ? span : best);
  [...$("#locks").tBodies[0].rows].find(row => row.textContent.includes("Till")).click();
  findings.push(`heading ${$("h1").textContent}`);
  const x = xOf(longest.ts + longest.dur * 0.6), y = rowOf(lanes.find(lane => lane.id === longest.tid));
  findings.push(`zoomed ${view.to - view.from < total}`,
                `colour ${canvas.getContext("2d").getImageData(x, y - 6, 1, 1).data.slice(0, 3)}`);
  hover(box().left + x, box().top + y);
  findings.push(`tip ${tip.textContent.replaceAll("\n", " / ")}`);

  const before = view.to - view.from;
  canvas.dispatchEvent(new WheelEvent("wheel", {ctrlKey: true, deltaY: -300, clientX: box().left + x}));
  findings.push(`wheel ${view.to - view.from < before}`);

  scroller.scrollTop = scroller.scrollHeight;
  hover(box().left + 5, box().top + rowOf(lanes.at(-1)));
  findings.push(`last ${tip.textContent === lanes.at(-1).label}`);

  $("#filter").value = "MAIN #";
  $("#filter").dispatchEvent(new Event("input"));
  findings.push(`filtered ${lanes.length}`);
  document.documentElement.textContent = `\n${findings.join("\n")}\n`;
}
