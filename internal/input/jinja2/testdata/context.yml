image: registry.local/team/web:1.4.2
text: "one 1\nTwo 22\n"
conf: {z: 1, a: [true, null, 2.5], m: {k: v, "1": "yes"}, day: 2024-03-05}
pods:
  - {name: app, env: [{name: A, value: 1}, {name: A, value: 2}], image: v1}
  - {name: side}
  - {name: app, env: [{name: B}]}
