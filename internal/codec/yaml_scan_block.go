package codec

// blockNode scans what follows an indicator of the block at column parent, and moves to the token after it.
// compact says that a block may start on this line, and inMapping that a list may stand in the parent's column.
func (s *scanner) blockNode(parent int, compact, inMapping bool) bool {
	start, line := s.here(scalarNode), s.line
	if !compact {
		s.skipBlanks()
	}
	s.skipLines()
	ends := func() bool {
		return s.atDocumentEnd() || s.line > line && s.indent() <= parent && (s.indent() < parent || !inMapping || !s.isAt('-'))
	}
	if ends() {
		s.push(start)
		return true
	}
	if c := s.peek(0); c != '&' && c != '!' {
		return s.blockContent(parent, compact || s.line > line)
	}
	start, line = s.here(scalarNode), s.line
	index := len(s.nodes)
	p, ok := s.nodeProperties()
	if s.skipLines(); !ok {
		return false
	}
	if ends() {
		s.push(start)
	} else {
		ok = s.blockContent(parent, s.line > line)
	}
	return s.attach(index, start, p) && ok
}

// nodeProperties scans an anchor, a tag, or both.
func (s *scanner) nodeProperties() (p properties, ok bool) {
	for ; ; s.skipBlanks() {
		switch start := s.at; {
		case s.peek(0) == '&' && p.anchor == "":
			p.anchor = s.name()
			ok = p.anchor != ""
		case s.peek(0) == '!' && p.tag == "":
			if s.peek(1) == '!' {
				s.at++
			}
			ok = s.name() != ""
			p.tag = s.source[start:s.at]
		default:
			return p, true
		}
		if !ok || !isBlank(s.peek(0)) {
			return p, false
		}
	}
}

// name scans the name after an indicator.
func (s *scanner) name() string {
	s.at++
	start := s.at
	for c := s.peek(0); c == '_' || c == '-' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'; c = s.peek(0) {
		s.at++
	}
	return s.source[start:s.at]
}

// attach gives a node the properties that stand before it, at start.
func (s *scanner) attach(index int, start node, p properties) bool {
	if index == len(s.nodes) || s.nodes[index].kind == aliasNode {
		return false
	}
	s.nodes[index].line, s.nodes[index].column = start.line, start.column
	s.mark(index, p)
	return true
}

func (s *scanner) blockContent(parent int, mayBeBlock bool) bool {
	switch c := s.peek(0); {
	case s.isAt('-'):
		return mayBeBlock && s.nest(s.blockSequence)
	case s.isAt('?'):
		return mayBeBlock && s.nest(s.blockMapping)
	case c == '|' || c == '>':
		return s.blockScalar(parent)
	case c == '[' || c == '{':
		return s.flowCollection(parent) && s.endLine()
	}
	start, line := s.at, s.line
	if !s.scalarOrAlias(parent, false) {
		return false
	}
	if s.skipBlanks(); !s.isAt(':') {
		return s.endLine()
	}
	if !mayBeBlock || s.line != line {
		return false
	}
	s.at, s.nodes = start, s.nodes[:len(s.nodes)-1] // it was a key
	return s.nest(s.blockMapping)
}

// nest scans a container. What is far too deep is left to yaml.v3, whose own limit protects the stack.
func (s *scanner) nest(container func() bool) bool {
	s.depth++
	ok := s.depth <= 2*MaxDepth && container()
	s.depth--
	return ok
}

func (s *scanner) blockSequence() bool {
	indent, index := s.indent(), s.push(s.here(sequenceNode))
	for s.indent() == indent && s.isAt('-') {
		if s.at++; !s.count(index) || !s.blockNode(indent, true, false) {
			return false
		}
	}
	return s.indent() <= indent || s.atDocumentEnd()
}

func (s *scanner) blockMapping() bool {
	indent, index := s.indent(), s.push(s.here(mappingNode))
	for s.indent() == indent && !s.atDocumentEnd() {
		s.nodes[index].size++
		explicit := s.isAt('?')
		if explicit {
			if s.at++; !s.blockNode(indent, true, true) || s.indent() != indent {
				return false
			}
		} else if !s.simpleKey(indent, false) {
			return false
		}
		if !s.isAt(':') || !s.count(index) {
			return false
		}
		if s.at++; !s.blockNode(indent, explicit, true) {
			return false
		}
	}
	return s.indent() < indent || s.atDocumentEnd()
}

// simpleKey scans a key that stands on one line, and the blanks after it.
func (s *scanner) simpleKey(parent int, inBrackets bool) bool {
	const longest = 1000 // YAML's limit is 1024 characters
	start, line := s.at, s.line
	ok := s.scalarOrAlias(parent, inBrackets)
	s.skipBlanks()
	return ok && s.line == line && s.at-start < longest
}
