{
  // Replaces the tags that this run reveals, and leaves the others. It takes a string, or any value with strings in it.
  reveal(text)::
    if std.isString(text) then std.native('reveal')(text)
    else if std.isArray(text) then [$.reveal(item) for item in text]
    else if std.isObject(text) then { [key]: $.reveal(text[key]) for key in std.objectFields(text) }
    else text,
}
