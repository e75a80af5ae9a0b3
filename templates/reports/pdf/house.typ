// The house style of everything that is printed. Words come only from contents.json, as strings.
#let data = json("contents.json")

#let green = rgb("#14584c")
#let ink = rgb("#16211f")
#let muted = rgb("#56625f")
#let rule = rgb("#c9d2ce")
#let tint = rgb("#edf4f1")
#let gold = rgb("#b8860b")
#let cream = rgb("#fbf4dc")
#let other-scripts = ("Noto Sans Arabic", "Noto Sans Math", "Noto Sans SC")
#let sans = ("Noto Sans", ..other-scripts)
#let serif = ("Noto Serif", "Noto Sans", ..other-scripts)

#let stored(picture, ..options) = image(read(picture.sha256, encoding: none), ..options)
#let eyebrow(words, fill: muted) = text(font: sans, size: 7pt, weight: 600, tracking: 0.06em, fill: fill, upper(words))

// Typed text. An empty line starts a paragraph, and one that is mostly Arabic runs from right to left.
#let prose(words) = for paragraph in words.split(regex("\n\s*\n")) {
  let arabic = paragraph.matches(regex("\p{Arabic}")).len()
  let leftward = 2 * arabic > paragraph.matches(regex("\p{L}")).len()
  set text(dir: if leftward { rtl } else { ltr })
  block(width: 100%, par(paragraph))
}

#let callout(body, label: none, warning: false) = block(
  width: 100%,
  inset: (x: 11pt, y: 10pt),
  fill: if warning { cream } else { tint },
  stroke: (left: 2.5pt + if warning { gold } else { green }),
  {
    if label != none { block(sticky: true, below: 8pt, eyebrow(label, fill: ink)) }
    body
  },
)

#let facts(pairs) = {
  set text(font: sans, size: 8.5pt)
  table(
    columns: (2fr, 3fr),
    inset: (left: 0pt, right: 8pt, y: 4.5pt),
    stroke: (x, y) => (top: if y > 0 { 0.4pt + rule }),
    ..pairs.map(((label, value)) => (text(fill: muted, str(label)), str(value))).flatten(),
  )
}

// Without `widths`, each column gets a share of the page that grows with its longest entry.
#let listing(columns, rows, widths: auto, size: 8.5pt) = {
  let share(index) = {
    let cells = rows.map(row => str(row.at(index, default: "")))
    let heading = str(columns.at(index))
    let word = calc.max(..(heading, ..cells).map(cell => calc.max(..cell.split(" ").map(str.len))))
    let line = calc.max(heading.len() / 2, ..cells.map(str.len))
    (calc.max(calc.min(word, 20), calc.min(line, 45)) + 3) * 1fr
  }
  set text(font: sans, size: if columns.len() > 9 { 6.5pt } else if columns.len() > 6 { 7.5pt } else { size })
  set par(leading: 0.55em)
  table(
    columns: if widths == auto { range(columns.len()).map(share) } else { widths },
    inset: (left: 0pt, right: 6pt, y: 4.5pt),
    align: (x, y) => if y == 0 { bottom } else { top },
    stroke: (x, y) => (bottom: if y == 0 { 0.8pt + green } else { 0.4pt + rule }),
    table.header(..columns.map(name => text(weight: 600, fill: green, str(name)))),
    ..rows.map(row => range(columns.len()).map(index => str(row.at(index, default: "")))).flatten(),
  )
}

#let end-mark(words) = block(above: 22pt, grid(
  columns: (1fr, auto, 1fr),
  column-gutter: 10pt,
  align: horizon,
  line(length: 100%, stroke: 0.5pt + rule), eyebrow(words), line(length: 100%, stroke: 0.5pt + rule),
))

// A band of interlaced waves, as on a banknote.
#let guilloche(width, height: 3.2mm, waves: 17) = box(width: width, height: height, for strand in range(6) {
  let steps = waves * 16
  let points = range(steps + 1).map(step => {
    let along = step / steps
    (along * width, height / 2 * (1 + calc.sin(2 * calc.pi * (along * waves + strand / 6))))
  })
  place(curve(stroke: 0.25pt + green, curve.move(points.first()), ..points.slice(1).map(curve.line)))
})

#let letterhead = {
  set text(font: sans)
  grid(
    columns: (auto, 1fr, 56mm),
    align: (horizon, horizon, horizon + right),
    if data.logo != none {
      pad(right: 5mm, context {
        let natural = measure(stored(data.logo))
        stored(data.logo, width: calc.min(40mm, 19mm * (natural.width / natural.height)))
      })
    },
    par(leading: 0.5em, text(font: serif, size: 15pt, weight: 600, fill: green, data.laboratory.name)),
    par(leading: 0.55em, text(size: 8pt, fill: muted, data.laboratory.address)),
  )
  block(above: 9pt, below: 6pt, guilloche(166mm))
  text(size: 7.5pt, fill: muted, data.laboratory.accreditation)
}

#let plain(body) = {
  set document(title: data.number + " " + data.title, author: data.laboratory.name)
  set text(font: serif, size: 10pt, fill: ink, lang: data.language, hyphenate: false)
  // A hash or a long file name may break anywhere, rather than run off the page.
  show regex("[!-~]{33,}"): word => word.text.clusters().chunks(8).map(part => box(part.join())).join()
  body
}

// An A4 document on the letterhead.
#let official(body) = {
  show: plain
  set par(leading: 0.68em, spacing: 1.1em)
  set page(
    paper: "a4",
    margin: (x: 22mm, top: 24mm, bottom: 24mm),
    header: context if counter(page).get().first() > 1 {
      set text(font: sans, size: 7.5pt, fill: muted)
      block(stroke: (bottom: 0.4pt + rule), inset: (bottom: 5pt), grid(
        columns: (1fr, auto),
        column-gutter: 8mm,
        data.laboratory.name, data.kind,
      ))
    },
    footer: context {
      set text(font: sans, size: 7.5pt, fill: muted)
      let page-of = data.page_of.replace("{page}", str(counter(page).get().first()))
      block(stroke: (top: 0.4pt + rule), inset: (top: 6pt), grid(
        columns: (1fr, auto),
        text(weight: 600, data.number), page-of.replace("{pages}", str(counter(page).final().first())),
      ))
    },
    foreground: {
      if data.made_up != "" {
        place(top, block(width: 100%, fill: rgb("#e9d9a6"), inset: (top: 5mm, bottom: 2.5mm), {
          align(center, text(font: sans, size: 8pt, weight: 600, data.made_up))
        }))
      }
      // In front, so that no picture hides it.
      rotate(-50deg, text(font: sans, size: 130pt, weight: 600, fill: rgb("#16211f14"), data.watermark))
    },
  )
  show heading: set text(font: sans, weight: 600)
  show heading.where(level: 1): set text(size: 11.5pt, fill: green)
  show heading.where(level: 1): set block(above: 20pt, below: 10pt)
  show heading.where(level: 2): set text(size: 10.5pt)
  show heading.where(level: 2): set block(above: 18pt, below: 9pt)
  show heading.where(level: 3): set text(size: 9pt)
  show heading.where(level: 3): set block(above: 14pt, below: 8pt)

  v(-6mm)
  letterhead
  block(above: 22pt, below: 10pt, eyebrow(data.kind, fill: green))
  block(below: 16pt, par(leading: 0.45em, text(size: 19pt, weight: 600, data.title)))
  let particular((label, value)) = {
    block(below: 5.5pt, eyebrow(label))
    par(leading: 0.5em, text(font: sans, size: 9pt, value))
  }
  let is-long((label, value)) = value.clusters().len() > 36
  block(width: 100%, stroke: (y: 0.4pt + rule), inset: (y: 10pt), {
    grid(columns: 4 * (1fr,), gutter: 11pt, ..data.particulars.filter(one => not is-long(one)).map(particular))
    for one in data.particulars.filter(is-long) { block(above: 11pt, particular(one)) }
  })
  body
}
