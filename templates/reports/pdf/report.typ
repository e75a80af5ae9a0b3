#import "house.typ": *
#show: official
#let words = data.words

#set heading(numbering: (..place) => if place.pos().len() < 3 { numbering("1.1", ..place) + h(0.5em) })
#set figure(supplement: words.figure, gap: 7pt)
#show figure: set block(above: 12pt, below: 14pt)
#show figure.caption: caption => align(left, text(font: sans, size: 8pt, fill: muted, caption))
#set list(spacing: 0.8em, marker: text(fill: green, "–"))

#let minor(title) = heading(level: 3, numbering: none, bookmarked: false, title)

// A chart is drawn for a screen, and prints a little smaller.
#let fitted(picture) = context {
  let natural = measure(stored(picture))
  let (most, tallest) = if picture.media_type == "image/svg+xml" { (0.85, 125mm) } else { (1, 85mm) }
  stored(picture, width: natural.width * calc.min(most, 166mm / natural.width, tallest / natural.height))
}

#let show-block(part) = {
  if part.heading != "" { minor(part.heading) }
  if part.kind == "text" {
    prose(part.text)
  } else if part.kind == "facts" {
    facts(part.pairs)
  } else if part.kind == "table" {
    listing(part.columns, part.rows)
  } else {
    figure(fitted(part), kind: image, caption: part.caption)
  }
}

#let show-finding(finding) = {
  heading(level: 2, finding.title)
  if finding.out_of_date { callout(warning: true, text(font: sans, size: 9pt, weight: 600, words.out_of_date)) }
  callout(warning: finding.inconclusive, prose(finding.conclusion))
  if finding.remark != "" {
    minor(words.remark)
    prose(finding.remark)
  }
  finding.blocks.map(show-block).join()
  set text(size: 9pt)
  minor(words.method)
  prose(finding.method)
  if finding.limits != () {
    minor(words.limits)
    list(..finding.limits)
  }
  if finding.record != () {
    minor(words.record)
    set text(font: sans, size: 7.5pt, fill: muted)
    block(breakable: false, grid(columns: (36mm, 1fr), gutter: 6pt, ..finding.record.flatten()))
  }
}

// Every conclusion at a glance, before the pages that bear them out.
#let overview = context {
  let rows = query(heading.where(level: 2)).zip(data.findings).map(((head, finding)) => (
    numbering("1.1", ..counter(heading).at(head.location())),
    finding.title,
    finding.conclusion + if finding.out_of_date { "\n" + words.out_of_date },
    head.location().page(),
  ))
  listing(words.overview, rows, widths: (10mm, 2fr, 3fr, 10mm))
}

#if "notice" in data { callout(warning: true, text(size: 9pt, prose(data.notice))) }
#if data.amendment != none { callout(label: words.amendment, warning: true, text(size: 9pt, prose(data.amendment))) }

= #words.question
#prose(data.question)

= #words.opinion
#callout(
  label: if data.inconclusive { words.inconclusive },
  warning: data.inconclusive,
  text(size: 10.5pt, prose(data.opinion)),
)

= #words.exhibits
#listing(data.items.columns, data.items.rows, widths: (27mm, 1fr, 58mm))

= #words.findings
#if data.findings == () { words.no_findings }
#if data.findings.len() > 2 { overview }
#data.findings.map(show-finding).join()

= #words.analyses
#if data.analyses.rows == () { words.no_analyses } else {
  block(sticky: true, words.analyses_intro)
  listing(data.analyses.columns, data.analyses.rows, widths: (auto, 1fr, auto, 28mm, auto, auto), size: 8pt)
}

#if data.items.files != () [
  = #words.files
  #listing(data.items.file_columns, data.items.files, widths: (24mm, 1fr, 100mm), size: 7pt)
]

= #words.deviations
#prose(data.deviations)

= #words.statements
#text(size: 9pt, list(..data.statements))

#block(breakable: false, above: 20pt)[
  = #words.authorisation
  #grid(
    columns: (1fr, 1fr),
    gutter: 14pt,
    ..data.signatures.map(one => block(width: 100%, stroke: (top: 0.8pt + green), inset: (top: 8pt), {
      block(below: 8pt, eyebrow(one.role))
      block(below: 7pt, text(size: 11pt, weight: 600, one.name))
      text(font: sans, size: 8pt, fill: muted, one.detail)
    })),
  )
  #end-mark(words.end)
]
