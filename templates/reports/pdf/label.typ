// In black alone, for a label printer.
#import "house.typ": *
#show: plain
#set page(width: 100mm, height: 62mm, margin: 4mm)
#set text(font: sans, size: 9pt, fill: black)
#set par(leading: 0.5em)

#let shortened(words, most) = {
  let letters = words.clusters()
  if letters.len() > most { letters.slice(0, most - 1).join() + "…" } else { words }
}

// One path, so that no hairline shows between its squares.
#let code(side) = {
  let step = side / data.code.len()
  let sides = ((step, 0pt), (0pt, step), (-step, 0pt)).map(to => curve.line(to, relative: true))
  let squares = ()
  for (y, row) in data.code.enumerate() {
    for (x, dark) in row.enumerate().filter(((x, dark)) => dark) {
      squares += (curve.move((x * step, y * step)), ..sides, curve.close(mode: "straight"))
    }
  }
  box(width: side, height: side, curve(fill: black, ..squares))
}

#let body = {
  block(width: 100%, stroke: (bottom: 0.8pt), inset: (bottom: 4pt), below: 10pt, {
    text(weight: 600, shortened(data.laboratory.name, 60))
  })
  grid(
    columns: (1fr, 24mm),
    column-gutter: 4mm,
    {
      block(below: 10pt, text(size: 23pt, weight: 600, data.number))
      block(below: 11pt, text(size: 11pt, weight: 600, shortened(data.description, 110)))
      grid(columns: (auto, 1fr), gutter: 6pt, ..data.particulars.flatten())
    },
    pad(top: 1mm, code(24mm)),
  )
  if data.made_up != "" { block(above: 10pt, text(size: 7pt, weight: 600, data.made_up)) }
}

// Long entries shrink the label's print, rather than spill on to a second one.
#layout(room => {
  let whole = block(width: room.width, body)
  let fit = calc.min(1, room.height / measure(whole).height)
  place(scale(fit * 100%, origin: top + left, block(height: measure(whole).height, whole)))
})
