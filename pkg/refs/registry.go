package refs

// A Registry holds a project's ref types by name. Fill it before the project is used.
type Registry interface {
	// Register adds a type whose refs are files in the refs folder. Its name is letters, digits and _, and must be new.
	Register(name string, b Backend) error
	// RegisterKeeper adds a type whose refs have no file. It is read-only unless g is a Keeper.
	RegisterKeeper(name string, g Getter) error
	// Forget has every Forgetter drop its logins. A run begins with it, and a program that is done with its refs should end with it.
	Forget()
}
