
// Sets the outline of the HTML report: an element is a dictionary, and text a string.
#show heading.where(level: 1): it => block(
  width: 100%, stroke: (bottom: 1.3pt + teal), inset: (bottom: 0.45em), above: 1.9em, below: 0.9em, sticky: true,
  text(13.5pt, it.body),
)
#show heading.where(level: 2): it => block(above: 1.5em, below: 0.7em, sticky: true, text(10pt, it.body))

#let elements(node, ..tags) = node.children.filter(child => (
  type(child) == dictionary and (tags.pos() == () or child.tag in tags.pos())
))
#let tone-of(node) = tones.keys().find(tone => "ca-" + tone in node.classes)
#let span(cell, name) = int(cell.attributes.at(name, default: "1"))
#let length(node) = if type(node) == str { node.len() } else { node.children.map(length).sum(default: 0) }

#let as-table(node, inside) = {
  let rows(part) = elements(node, part).map(group => elements(group, "tr")).flatten()
  let cells(row) = elements(row, "th", "td")
  let all = (rows("thead") + rows("tbody")).map(cells)
  let count = all.first().map(cell => span(cell, "colspan")).sum()
  // Room is shared by each column's longest text, but less than in proportion, as in a browser.
  let share(column) = calc.pow(calc.max(if column == 0 { 28 } else { 13 }, ..all.map(row => length(row.at(column, default: "")))), 0.65) * 1fr
  let drawn(cell) = table.cell(colspan: span(cell, "colspan"), rowspan: span(cell, "rowspan"), inside(cell))
  set text(0.9em)
  table(
    columns: if "files" in node.classes { (1fr, 1fr, auto) }
      else if "verdicts" in node.classes { (1fr, auto, 1fr, 1fr, 1fr) }
      else if "ca-leaderboard" in node.classes { (1.25fr, 1fr, 1fr, 1fr, 0.75fr, 0.9fr) }
      else { range(count).map(share) },
    stroke: (x, y) => (bottom: if y == 0 { 0.7pt + grey } else { rule }),
    inset: (left: 0pt, right: 0.8em, y: 0.55em),
    align: (x, y) => if y == 0 { bottom } else { top },
    table.header(..rows("thead").map(cells).flatten().map(drawn)),
    ..rows("tbody").map(cells).flatten().map(drawn),
  )
}

#let draw(node, summary: false) = {
  if type(node) == str { return if node == " " [ ] else { wrapped(node) } }
  let (tag, classes) = (node.tag, node.classes)
  let summary = summary or "summary" in classes
  let inside(parent) = {
    let children = parent.children
    if children != () and type(children.first()) == str and parent.tag != "pre" {
      children.at(0) = children.first().trim(at: start)
    }
    let body = [#children.map(child => draw(child, summary: summary)).join()]
    if parent.tag in ("th", "dt") { strong(body) } else { body }
  }
  let each(..tags) = elements(node, ..tags).map(inside)
  let drawn = if tag == "chart" { image(bytes(node.svg), format: "svg", width: 100%, alt: node.attributes.data-title) }
  else if tag == "table" { as-table(node, inside) }
  else if "settings" in classes {
    set text(0.85em)
    let pairs = elements(node).map(pair => (text(grey, inside(elements(pair).first() + (tag: "span"))), inside(elements(pair).last())))
    table(columns: (1fr,) * 4, stroke: (x, y) => (bottom: rule), inset: (left: 0pt, right: 0.8em, y: 0.45em), ..pairs.flatten())
  }
  else if tag == "dl" { grid(columns: (13em, 1fr), gutter: 0.9em, ..each()) }
  else if tag == "nav" { heading(outlined: false)[Contents]; outline(title: none, depth: 1) }
  else if tag == "ol" { enum(..each("li"), spacing: 0.8em) }
  else if tag == "ul" { list(..each("li"), spacing: 0.7em) }
  else if "thirds" in classes { grid(columns: (1fr,) * 3, gutter: 1.4em, ..each().map(text.with(0.93em))) }
  else if "kicker" in classes { kicker(inside(elements(node).first()), each("b").join(default: [])) }
  else if "choices" in classes {
    block(elements(node).map(choice => tick(inside(choice), ticked: "ticked" in choice.classes)).join(h(1fr)))
  }
  else if "signatures" in classes {
    let signed = each().map(words => block(width: 100%, stroke: (top: 0.5pt + grey), inset: (top: 0.4em), text(0.88em, grey, words)))
    grid(columns: (2fr, 2fr, 1fr), gutter: 1.5em, ..signed)
  }
  else if "ca-risk" in classes {
    let (kind, form) = classes.slice(1).map(name => name.slice(3))
    risk(kind, form, ..each().slice(0, 2), float(elements(node).last().attributes.data-share))
  }
  else if "ca-mark" in classes {
    let colour = node.attributes.style.find(regex("#[0-9a-f]{6}"))
    box(circle(radius: 0.33em, fill: rgb(colour))); h(0.45em)
  }
  else {
    let body = inside(node)
    if tag == "h1" { block(above: 1.2em, text(1.8em, strong(body))) }
    else if tag == "h2" and summary { block(above: 1.4em, below: 0.7em, sticky: true, text(1.12em, strong(body))) }
    else if tag == "h2" { heading(level: 1, body) }
    else if tag == "h3" { heading(level: 2, body) }
    else if "ca-badge" in classes { badge(body, tone-of(node)) + [ ] }
    else if "ca-banner" in classes { banner(tone-of(node), { show strong: it => block(text(1.3em, it)); body }) }
    else if "finding" in classes {
      block(stroke: (left: 2pt + tones.at(tone-of(node))), inset: (left: 0.9em, y: 0.2em), above: 1.3em, breakable: false, body)
    }
    else if "decision" in classes { block(width: 100%, stroke: 0.6pt + grey, radius: 4pt, inset: 1em, above: 1.2em, breakable: false, body) }
    else if "reasons" in classes { block(text(0.88em, grey, body)); v(14mm) }
    else if "ca-lead" in classes { block(sticky: true, above: 1.6em, body) }
    else if "ca-name" in classes { strong(body) + [ ] }
    else if "ca-missing" in classes { text(grey, emph(body)) }
    else if "ca-note" in classes or "byline" in classes or "why" in classes { block(text(0.88em, grey, body)) }
    else if tag == "pre" { block(width: 100%, fill: wash, inset: 0.8em, radius: 3pt, text(7.5pt, font: mono, body)) }
    else if tag == "code" { text(0.78em, font: mono, node.children.join()) }
    else if tag in ("b", "strong") { strong(body) }
    else if tag in ("i", "em") { emph(body) }
    else if tag == "small" and length(node) == 0 { none }
    else if tag == "small" { block(above: 0.5em, below: 0.5em, text(0.87em, grey, weight: "regular", body)) }
    else if tag in ("span", "a") { body }
    else if tag == "br" { linebreak() }
    else if tag == "figure" or "whole" in classes { block(width: 100%, breakable: length(node) > 3500, above: 1.7em, body) }
    else if "summary" in classes { layout(page => text(calc.max(7pt, fitting(body, page, 9.5pt)), body)) }
    else if tag == "section" { block(width: 100%, above: 2.2em, body) }
    else if "details" in classes { pagebreak(weak: true); body }
    else { parbreak(); body; parbreak() }
  }
  drawn
}

#draw(data.outline)
