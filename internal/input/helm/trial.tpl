{{- /*
What the substitutes include. A probe is a word that starts with Zq+/, or digits that start with 71937.
The length of the first is 7919 and its number 7907; those of the second are 7927 and 7901.
*/}}

{{- define "purser.probe" }}(?i:zq\+/[0-9a-z]{64}|71937[0-9]{8}){{ end }}

{{- /* Takes a shape, a subject, and three results: for no probe in that shape, for the word, and for the digits. */}}
{{- define "purser.either" }}
  {{- $result := index . 2 }}
  {{- $text := ternary (index . 1) "" (kindIs "string" (index . 1)) }}
  {{- if or (contains "+/" $text) (contains "71937" $text) }}
    {{- $shapes := dict "whole" `^P+$` "start" `^PW$` "end" `^WP$` "edge" `^(PW|WP)$` "word" `^WPW$` }}
    {{- if regexMatch (get $shapes (first .) | replace "W" `[^\s"]*` | replace "P" (include "purser.probe" .)) $text }}
      {{- $result = index . (ternary 3 4 (contains "q+/" (lower $text))) }}
    {{- end }}
  {{- end }}
  {{- $result }}
{{- end }}

{{- /* Takes a comparison's result and its operands. Where the value would decide, the word says true and the digits false. */}}
{{- define "purser.compare" }}
  {{- $result := first . }}
  {{- $texts := list }}
  {{- range rest . }}
    {{- $texts = append $texts (toString (ternary "" . (has (kindOf .) (list "map" "slice")))) }}
  {{- end }}
  {{- range rest $texts }}
    {{- $result = include "purser.decide" (list $result (first $texts) .) }}
    {{- $result = include "purser.decide" (list $result . (first $texts)) }}
  {{- end }}
  {{- $result }}
{{- end }}

{{- /* Takes a result, an operand that may come from a probe, and the other one. A test for emptiness keeps its result. */}}
{{- define "purser.decide" }}
  {{- $result := first . }}
  {{- $text := index . 1 }}
  {{- $other := index . 2 }}
  {{- if has $other (list $text "" "<nil>" "null" "{}" "[]") }}
  {{- else if has $text (list "7919" "7927") }}
    {{- if not (has $other (list "0" "1")) }}{{ $result = eq $text "7919" }}{{ end }}
  {{- else if has $text (list "7907" "7901") }}
    {{- $result = eq $text "7907" }}
  {{- else if or (contains "+/" $text) (contains "71937" $text) }}
    {{- $known := regexSplit (print (include "purser.probe" .) "+") $text -1 }}
    {{- if and (gt (len $known) 1) (hasPrefix (first $known) $other) (hasSuffix (last $known) $other) }}
      {{- $result = contains "q+/" (lower $text) }}
    {{- end }}
  {{- end }}
  {{- $result }}
{{- end }}
