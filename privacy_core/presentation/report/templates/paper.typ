// What the brief and the report share. All words come in `data`, as strings, which Typst never reads as markup.
#let data = json(bytes(sys.inputs.data))
#let ink = rgb("#1b2733")
#let grey = rgb("#5b6773")
#let teal = rgb("#126b75")
#let rule = 0.5pt + rgb("#cfd5da")
#let wash = rgb("#f2f4f6")
#let tones = (leak: rgb("#c2371f"), inconclusive: rgb("#a06c00"), no_leak_found: teal, plain: grey)
#let mono = ("Liberation Mono", "Menlo", "Consolas", "DejaVu Sans Mono")

// A long run without spaces would leave its box, so it may break anywhere.
#let wrapped(words) = if words.contains(regex("\S{25}")) {
  words.split(" ").map(word => {
    let signs = word.clusters()
    if signs.len() < 25 { word } else { signs.chunks(6).map(part => [#part.join()]).join(box(width: 0pt)) }
  }).join(" ")
} else { words }

#let badge(words, tone) = box(
  fill: tones.at(tone).transparentize(86%), radius: 1em, inset: (x: 0.65em), outset: (y: 0.32em),
  text(0.9em, tones.at(tone), weight: "bold", words),
)
#let banner(tone, body) = block(
  width: 100%, fill: tones.at(tone).transparentize(91%), stroke: (left: 3.5pt + tones.at(tone)),
  radius: (right: 4pt), inset: (x: 1.1em, y: 0.95em), breakable: false, body,
)
// One of the three figures over its bar, as in parts.css.
#let kinds = (records: rgb("#c8283c"), attributes: rgb("#d9572b"), membership: rgb("#cf8400"))
#let risk(kind, form, amount, aside, share) = block(above: 0.55em, breakable: false, {
  let tone = kinds.at(kind)
  let bar(fill, ..inner) = box(width: 100%, height: 0.5em, fill: fill, box(width: calc.max(share, 0.02) * 100%, height: 100%, ..inner))
  if form == "not_measured" { text(grey, emph(amount)) } else if form == "upper_limit" { amount } else { text(tone.darken(15%), strong(amount)) }
  [ ]; box(text(0.82em, grey, aside))
  block(above: 0.35em, if form == "estimate" { bar(wash, fill: tone) }
    else if form == "upper_limit" { bar(none, stroke: (x: 0.5pt + grey), align(horizon, line(length: 100%, stroke: 0.5pt + grey))) }
    else if form == "lower_limit" { bar(tiling(size: (3.5pt, 3.5pt), place(rect(width: 1.2pt, height: 3.5pt, fill: tone.lighten(45%)))), fill: tone) }
    else { line(length: 100%, stroke: (paint: grey, thickness: 0.5pt, dash: "dashed")) })
})
#let kicker(words, aside) = block(width: 100%, stroke: (bottom: 1.3pt + teal), inset: (bottom: 0.6em), {
  set text(8pt, teal, weight: "bold", tracking: 0.04em)
  upper(words); h(1fr); text(rgb("#6a45c2"), upper(aside))
})
#let tick(words, ticked: false) = box({
  let cross = if ticked { place(center + horizon, text(1.3em, weight: "bold", "×")) }
  box(width: 1em, height: 1em, stroke: 0.6pt + ink, radius: 1pt, baseline: 0.17em, cross)
  h(0.45em); words
})

// The largest type up to `largest` in which `body` fits a page; the smallest if none does.
#let fitting(body, page, largest) = {
  let sizes = range(int(largest / 0.25pt), 19, step: -1).map(quarters => quarters * 0.25pt)
  sizes.find(size => size == sizes.last() or measure(text(size, body), width: page.width).height <= page.height - 6pt)
}

#set document(title: data.title)
#set text(
  9.5pt, ink, lang: "en", region: "gb", ligatures: false,
  font: ("Liberation Sans", "Arial", "Helvetica", "DejaVu Sans", "Libertinus Serif"),
)
#set par(leading: 0.58em, spacing: 0.85em)
#set page("a4", margin: (x: 16mm, top: 14mm, bottom: 16mm), footer: context {
  set text(7.5pt, grey)
  data.footer; h(1fr); [Page #counter(page).display() of #counter(page).final().first()]
})
