
#set block(spacing: 0.95em)
#show heading: it => block(above: 1.7em, below: 0.8em, text(1.1em / 1.4, teal, it.body))
#let small(words) = text(0.88em, grey, wrapped(words))
#let outcome(answer) = align(right, badge(answer.outcome.trim("● "), answer.tone))
#let rows(columns, ..cells) = table(
  columns: columns, inset: (x, y) => (left: if x > 0 { 0.9em } else { 0pt }, right: 0pt, y: 0.6em), stroke: (x, y) => (top: if y > 0 { rule }),
  ..cells.pos().flatten().map(cell => cell),
)
#let labelled(pairs) = grid(
  columns: (6.6em, 1fr), row-gutter: 0.7em, ..pairs.map(((label, words)) => (text(grey, label), wrapped(words))).flatten(),
)

// One page whatever it holds: the type shrinks until `top` and `foot` fit.
#let sheet(largest, top, foot) = block(height: 100%, width: 100%, layout(page => {
  set text(fitting(top + foot, page, largest))
  top; foot
}))

#let use((title, share, figure)) = {
  set block(above: 0.5em)
  block(below: 0.5em, height: 2.1em, align(bottom, text(0.92em, title)))
  if share == none { small(figure) } else {
    let bar = box(width: 100%, height: 0.6em, fill: rgb("#dde1e5"), radius: 1em, box(width: share * 100%, height: 100%, fill: teal, radius: 1em))
    grid(columns: (1fr, auto), gutter: 0.6em, align: horizon, bar, strong(figure))
  }
}
#let panel(each) = {
  image(bytes(each.svg), format: "svg", width: 7em, alt: each.figure + " " + each.label)
  block(above: 0.6em, [#text(1.25em, strong(each.figure)) #small(each.label)])
}

#sheet(11pt, {
  kicker("Decision brief for the ethics committee", data.simulated)
  block(above: 1.2em, below: 0.75em, par(leading: 0.4em, text(1.7em, strong(wrapped(data.title)))))
  small(data.byline)

  block(width: 100%, fill: wash, radius: 4pt, inset: 1em, above: 1.1em, {
    grid(
      columns: (6.6em, 1fr), row-gutter: 0.7em,
      text(grey)[Generator], strong(wrapped(data.generator)),
      ..data.files.map(((name, hash)) => (text(grey)[File], {
        wrapped(name)
        if hash != "" { [ ]; h(0.4em, weak: true); box(text(0.8em, [#text(grey)[SHA-256] #text(font: mono, hash)])) }
      })).flatten(),
      text(grey)[Cohort], data.scope,
    )
    line(length: 100%, stroke: rule)
    labelled(data.context.slice(0, 3))
    block(above: 0.7em, data.context.slice(3).enumerate().map(((place, (label, words))) => box({
      if place == 0 { box(width: 6.6em, text(grey, label)) } else { text(grey, label); h(0.8em) }
      words
    })).join([#h(2em, weak: true) ]))
  })

  banner(data.verdict.tone, {
    block(below: 0.7em, text(1.45em, tones.at(data.verdict.tone), strong(data.verdict.headline)))
    if data.verdict.meaning != "" { strong(data.verdict.meaning); [ ] }
    wrapped(data.verdict.summary)
    if data.verdict.outdated != "" { parbreak(); strong(data.verdict.outdated) }
    for (label, words) in data.proof.slice(0, calc.min(1, data.proof.len())) { parbreak(); words }
  })

  let picture = data.picture
  block(above: 1.9em, grid(columns: (1fr, if picture == none { 0pt } else { 15.2em }), gutter: 1.8em, {
    heading[Who could learn what]
    rows((11.3em, 1fr), ..data.risks.map(each => (
      strong(each.title) + risk(each.kind, each.form, each.text, each.remark, each.share), each.sentence,
    )))
  }, if picture != none {
    heading(picture.title)
    grid(columns: (1fr,) * picture.panels.len(), gutter: 1.2em, ..picture.panels.map(panel))
    small(picture.caption)
  }))
  block(above: 0.6em, [#data.genes #small(data.qualifiers)])

  heading[What the data is still good for]
  if data.uses != () { grid(columns: (1fr,) * calc.min(4, data.uses.len()), column-gutter: 1.6em, row-gutter: 1em, align: top, ..data.uses.map(use)) }
  small(data.uses_note)
}, block(width: 100%, stroke: 1pt + ink, radius: 4pt, inset: 1.1em, above: 1.6em, {
  block(below: 0.75em, text(0.85em, grey, weight: "bold", tracking: 0.04em, upper[Recommendation]))
  block(below: 0.7em, text(1.35em, strong(data.recommendation.headline)))
  data.recommendation.reason
}))

#pagebreak()
#sheet(10.5pt, {
  kicker("The evidence and the decision", data.simulated)
  v(-0.4em)
  rows((1fr, 1.5fr, auto), ..data.evidence.map(each => (
    [#strong(each.heading) \ #small(each.question)],
    if each.evidence == "" { wrapped(each.figures) } else { wrapped(each.evidence) + [ ] + small(each.figures) },
    outcome(each),
  )))
  block(above: 0.5em, small(data.evidence_note))

  if data.proof.len() > 0 { heading[Differential privacy]; labelled(data.proof) }
  block(above: 1.9em, grid(columns: (1fr, 1fr), gutter: 2em, {
    heading[What was not tested]
    list(spacing: 0.65em, ..data.not_tested.map(wrapped))
  }, {
    heading[Attempts so far]
    data.attempts
    for (when, what) in data.runs { block(above: 0.65em, text(0.88em, [#strong(when). #wrapped(what)])) }
  }))
  heading[How this relates to guidance]
  small(data.frameworks)
}, block(width: 100%, stroke: 1pt + ink, radius: 4pt, inset: 1.1em, above: 1.3em, {
  let decision = data.decision
  let signed(label, words) = { block(below: 0.4em, wrapped(words)); block(width: 100%, stroke: (top: 0.5pt + grey), inset: (top: 0.4em), small(label)) }
  block(below: 1em, text(1.1em, strong[The committee's decision on #wrapped(data.generator)]))
  block(decision.choices.map(((words, ticked)) => tick(words, ticked: ticked)).join(h(1fr)))
  block(above: 1.1em, [#small("Conditions and reasons") #h(0.5em) #wrapped(decision.conditions)])
  v(if decision.conditions == "" { 5.5em } else { 2em })
  grid(columns: (2fr, 2fr, 1.2fr), gutter: 1.5em, align: bottom, signed("Name", decision.name), signed("Signature", ""), signed("Date", decision.date))
}))
