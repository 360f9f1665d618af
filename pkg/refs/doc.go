// Package refs is what a ref backend implements, and what package project takes and gives when it reveals,
// writes and lists refs.
//
// A Registry names the types. To add one, register a Backend if its refs are files in the refs folder,
// or a Keeper if they live elsewhere. Further abilities are optional interfaces.
package refs
