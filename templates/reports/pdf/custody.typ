#import "house.typ": *
#show: official

= #data.words.entries
#listing(data.columns, data.rows, widths: (8mm, 22mm, 23mm, 32mm, 1fr, 36mm), size: 8pt)

#if data.files != () [
  = #data.words.files
  #listing(data.file_columns, data.files, widths: (1fr, 32mm, 96mm), size: 7pt)
]

#end-mark(data.words.end)
