name: web
n: 3
x: 2.5
on_: true
nil: null
html: <a href="x">T&C's</a>
big: 123456789012345678901234567890
nums: [3, 1, 2]
words: [pear, Apple, fig, apple]
conf: {z: 1, a: [true, null], m: {k: v}}
spec: {items: [1, 2], keys: k, __address__: here}
typed: {1: one, 2.5: half, null: none, false: "no"}
users:
  - {name: zed, role: admin, uid: 3, tags: [a], addr: {city: Oslo}}
  - {name: amy, role: dev, uid: 1, tags: [], addr: {city: bern}}
  - {name: Bob, role: Dev, uid: 2, tags: [b, c], addr: {city: Bern}, mail: bob@example.com}
tree: [{name: a, sub: [{name: b, sub: [{name: c, sub: []}]}]}, {name: d, sub: []}]
text: "one\ntwo\n\nfour\n"
prose: "Look, goof-ball -- use the -b option! A well-known so-called supercalifragilistic word--and more."
day: 2024-03-05
moment: 2024-03-05 06:07:08.5
zoned: 2024-01-01T12:00:00+05:30
blob: !!binary aGn/
