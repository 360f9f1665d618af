package cache

import "github.com/purser-dev/purser/internal/files"

// outlineName is that of the record which holds the Outline. No target has it.
const outlineName = ""

// An Outline is what a run needs of each target's inventory to tell that nothing changed.
type Outline struct {
	Key     files.Digest
	Reads   []Read // all that the inventory made
	Targets []Target
}

// A Target is one target of an Outline.
type Target struct {
	Name, Folder string
	HasSteps     bool
	Places       []string     // the folders in the project that it writes into
	Digest       files.Digest // of its document
	Files        []int        // indexes of the Reads of the files that went into it
}

// LoadOutline returns nil if there is no sound one.
func (s *Store) LoadOutline() *Outline {
	if r := s.Load(outlineName); r != nil {
		return r.Outline
	}
	return nil
}

// SaveOutline replaces the Outline.
func (s *Store) SaveOutline(o *Outline) { s.Save(outlineName, &Record{Outline: o}) }
