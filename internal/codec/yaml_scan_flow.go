package codec

// skipInBrackets moves to the next token inside brackets, where tabs are white space.
func (s *scanner) skipInBrackets() bool {
	for s.skipLines(); s.peek(0) == '\t'; s.skipLines() {
		s.at++
	}
	return !s.atDocumentEnd()
}

// flowCollection scans from an opening bracket to its closing one.
func (s *scanner) flowCollection(parent int) bool {
	n, closing := s.here(sequenceNode), byte(']')
	if s.peek(0) == '{' {
		n.kind, closing = mappingNode, '}'
	}
	n.brackets = true
	index := s.push(n)
	s.at++
	return s.nest(func() bool {
		for s.skipInBrackets() {
			if s.peek(0) == closing {
				s.at++
				return true
			}
			if !s.flowMember(index, parent) || !s.skipInBrackets() {
				return false
			}
			if s.peek(0) == ',' {
				s.at++
			} else if s.peek(0) != closing {
				return false
			}
		}
		return false
	})
}

func (s *scanner) flowMember(container, parent int) bool {
	if s.nodes[container].kind == sequenceNode {
		return s.count(container) && s.flowNode(parent)
	}
	s.nodes[container].size++
	if !s.simpleKey(parent, true) {
		return false
	}
	hasColon := s.peek(0) == ':'
	if hasColon {
		s.at++
	}
	if !s.skipInBrackets() || !s.count(container) {
		return false
	}
	if c := s.peek(0); c == ',' || c == '}' {
		s.push(s.here(scalarNode))
		return true
	}
	return hasColon && s.flowNode(parent)
}

func (s *scanner) flowNode(parent int) bool {
	switch s.peek(0) {
	case '[', '{':
		return s.flowCollection(parent)
	case '&', '!':
		index, start := len(s.nodes), s.here(scalarNode)
		p, ok := s.nodeProperties()
		ok = ok && s.peek(0) != '&' && s.peek(0) != '!' && s.flowNode(parent)
		return s.attach(index, start, p) && ok
	}
	return s.scalarOrAlias(parent, true)
}
