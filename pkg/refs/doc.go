// Package refs finds tags such as ?{env:region} in text and says what they compile to.
//
// A Registry names the types. A Store serves one run and opens each ref once. A Session serves
// one target: it scans, hashes, embeds, reveals and generates. To add a type, register a Backend
// if its refs are files in the refs folder, or a Keeper if they live elsewhere.
package refs
