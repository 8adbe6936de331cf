# The schema and the value that the rules in expressions.txt are on.
type: object
properties:
  count: {type: integer}
  ratio: {type: number}
  flag: {type: boolean}
  name: {type: string, maxLength: 20}
  free: {type: string}
  absent: {type: string, maxLength: 20}
  mode: {type: string, default: fast, enum: [fast, slow]}
  nothing: {type: string, nullable: true}
  port: {x-kubernetes-int-or-string: true}
  wait: {type: string, format: duration}
  at: {type: string, format: date-time}
  day: {type: string, format: date}
  blob: {type: string, format: byte}
  namespace: {type: string, maxLength: 20}
  a.b-c/d__e: {type: integer}
  raw: {x-kubernetes-preserve-unknown-fields: true}
  numbers: {type: array, items: {type: integer}, maxItems: 10}
  many: {type: array, items: {type: string}}
  tags: {type: array, items: {type: string, maxLength: 9}, maxItems: 10, x-kubernetes-list-type: set}
  labels: {type: object, additionalProperties: {type: string, maxLength: 9}, maxProperties: 10}
  inner: {type: object, properties: {size: {type: integer, default: 3}, text: {type: string, maxLength: 9}}}
  other: {type: object, properties: {size: {type: integer}}}
  ports:
    type: array
    maxItems: 10
    x-kubernetes-list-type: map
    x-kubernetes-list-map-keys: [id]
    items: {type: object, required: [id], properties: {id: {type: integer}, open: {type: boolean}}}
  pod: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
---
count: 3
ratio: 2
flag: true
name: héllo wörld
nothing: null
port: http
wait: 1h30m
at: 2025-03-09T23:30:05.250Z
day: 2025-01-31
blob: aGk=
namespace: prod
a.b-c/d__e: 7
raw: {x: 1}
numbers: [3, 1, 2]
tags: [b, a]
labels: {app: web, tier: ""}
inner: {}
ports: [{id: 1}, {id: 2, open: true}]
pod: {apiVersion: v1, kind: Pod, metadata: {name: web}}
