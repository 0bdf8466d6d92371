// Sets the body of the brief or the annex as a PDF. It knows elements and no words: paper.css does the same for a browser.
// An element is a dictionary and text a string, which Typst never reads as markup.
#let main = xml(bytes(sys.inputs.body)).first()
#let (ink, grey, teal, wash) = ("#1b2733", "#5b6773", "#126b75", "#f2f4f6").map(rgb)
#let mono = ("Liberation Mono", "Menlo", "Consolas", "DejaVu Sans Mono")

#set document(title: main.attrs.data-title)
#set text(
  9pt, ink, lang: "en", region: "gb", ligatures: false,
  font: ("Liberation Sans", "Arial", "Helvetica", "DejaVu Sans", "Libertinus Serif"),
)
#set par(leading: 0.55em, spacing: 0.85em)
#set block(width: 100%, spacing: 0.95em)
#set list(spacing: 0.65em, tight: false)
#set page("a4", margin: (x: 16mm, top: 14mm, bottom: 16mm), footer: context {
  set text(7.5pt, grey)
  main.attrs.data-footer; h(1fr); [Page #counter(page).display() of #counter(page).final().first()]
})
#show heading: set text(1em / 1.2)

#let elements(node, ..tags) = node.children.filter(child => (
  type(child) == dictionary and (tags.pos() == () or child.tag in tags.pos())
))

// A long run without spaces would leave its box, so it may break anywhere.
#let wrapped(words) = words.split(regex("[ \t\r\n]+")).map(word => {
  if word == "" { [] } else if word.len() < 25 or word.contains(regex("\p{Arabic}")) { word } else {
    word.clusters().chunks(6).map(part => [#part.join()]).join(box(width: 0pt))
  }
}).join([ ])

#let svg-source(node) = if type(node) == str { node.replace("&", "&amp;").replace("<", "&lt;") } else {
  let attributes = node.attrs.pairs().map(((name, value)) => " " + name + "=\"" + value + "\"").join()
  "<" + node.tag + attributes + ">" + node.children.map(svg-source).join() + "</" + node.tag + ">"
}
#let picture(node) = {
  let (width, ..attrs) = node.attrs
  let source = svg-source(node + (attrs: attrs + (xmlns: "http://www.w3.org/2000/svg")))
  let size = if width.ends-with("em") { float(width.trim("em")) * 1em } else { 100% }
  box(baseline: 0.15em, image(bytes(source), format: "svg", width: size))
}

// The largest type in which `body` fits one page. If none that can be read does, it runs on in the usual size.
#let one-page(body) = layout(page => {
  let sizes = range(38, 25, step: -1).map(quarters => quarters * 0.25pt)
  let size = sizes.find(size => measure(text(size, body), width: page.width).height <= page.height - 6pt)
  if size == none { body } else { text(size, body) }
})
// On one page, unless it is longer than a page.
#let together(body, ..style) = layout(page => {
  block(breakable: measure(block(..style, body), width: page.width).height > page.height - 6pt, ..style, body)
})

#let draw(node, tone: ink) = {
  if type(node) == str { return wrapped(node) }
  let (tag, class) = (node.tag, node.attrs.at("class", default: ""))
  if tag == "svg" { return picture(node) }
  if "style" in node.attrs { tone = rgb(node.attrs.style.find(regex("#[0-9a-f]{6}"))) }
  let inside(parent) = [#parent.children.map(draw.with(tone: tone)).join()]
  let each(..tags) = elements(node, ..tags).map(inside)

  if tag == "table" {
    let cells(part) = elements(node, part).map(elements).flatten().map(elements).flatten()
    return together(text(0.93em, table(
      columns: elements(elements(node, "colgroup").first()).map(col => int(col.attrs.width.trim("%")) * 1fr),
      stroke: (x, y) => (bottom: 0.5pt + rgb("#cfd5da")), inset: (left: 0pt, right: 0.8em, y: 0.5em),
      ..if cells("thead") != () { (table.header(..cells("thead").map(cell => strong(inside(cell)))),) },
      ..cells("tbody").map(cell => table.cell(breakable: false, inside(cell))),
    )))
  }
  if tag == "dl" {
    let cells = elements(node).map(cell => text(if cell.tag == "dt" { grey } else { ink }, inside(cell)))
    return grid(columns: (if class == "wide" { 11em } else { 7.5em }, 1fr), column-gutter: 0.8em, row-gutter: 0.7em, ..cells)
  }
  if tag == "ul" { return block(list(..each())) }
  if class == "columns" { return block(breakable: false, grid(columns: (1fr,) * elements(node).len(), gutter: 1.4em, ..elements(node).map(draw))) }

  let body = inside(node)
  if class == "one-page" { pagebreak(weak: true); one-page(body) }
  else if class == "kicker" { block(stroke: (bottom: 1.3pt + teal), inset: (bottom: 0.6em), text(8pt, teal, strong(upper(body)))) }
  else if class == "large" { block(text(1.25em, tone, strong(body))) }
  else if class == "note" { block(text(0.88em, grey, body)) }
  else if class == "badge" { box(fill: tone.transparentize(88%), radius: 0.7em, inset: (x: 0.6em), outset: (y: 0.3em), text(0.9em, tone, strong(body))) }
  else if class == "wash" { together(fill: wash, radius: 4pt, inset: 0.9em, body) }
  else if class == "box" { together(stroke: 1pt + ink, radius: 4pt, inset: 1em, body) }
  else if class == "banner" { together(fill: tone.transparentize(91%), stroke: (left: 3.5pt + tone), radius: (right: 4pt), inset: 1em, body) }
  else if class == "tick" { body; h(1.2em) }
  else if class == "room" { v(3.5em) }
  else if class == "signed" { block(stroke: (top: 0.5pt + grey), inset: (top: 0.5em), body) }
  else if tag == "h1" { block(above: 1.2em, text(1.7em, strong(body))) }
  else if tag == "h2" { block(above: 1.6em, below: 0.8em, sticky: true, text(teal, heading(body))) }
  else if tag == "h3" { block(above: 1.3em, below: 0.8em, sticky: true, strong(body)) }
  else if tag == "p" { block(body) }
  else if tag == "pre" { block(text(0.78em, font: mono, node.children.join())) }
  else if tag == "code" { box(text(0.76em, font: mono, node.children.join())) }
  else if tag == "small" { if node.children != () { linebreak(); text(0.88em, grey, body) } }
  else if tag == "b" { strong(body) }
  else if tag == "i" { emph(body) }
  else { body }
}

#draw(main)
