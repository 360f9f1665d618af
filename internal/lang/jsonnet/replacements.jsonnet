// Faster forms of std functions, with the same parameters. Each takes the usual
// arguments, and leaves the rest to stock.NAME, which is go-jsonnet's function.
// formatString(str, vals) is the code of format.go, and the $NAME natives are in replacements.go.
// The fields are used one by one, so they cannot use self.
local stock = null, formatString = null;
{
  mod(a, b):: if std.isString(a) then formatString(a, b) else std.modulo(a, b),

  format(str, vals):: if std.isString(str) then formatString(str, vals) else stock.format(str, vals),

  slice(indexable, index, end, step)::
    local span = std.native('$span')(std.length(indexable), index, end, step), type = std.type(indexable);
    if span != null && type == 'string' then std.substr(indexable, span[0], span[1])
    else if span != null && type == 'array' then std.makeArray(span[1], function(i) indexable[span[0] + i])
    else stock.slice(indexable, index, end, step),

  asciiUpper(str):: if std.isString(str) then std.native('$upper')(str) else stock.asciiUpper(str),

  asciiLower(str):: if std.isString(str) then std.native('$lower')(str) else stock.asciiLower(str),

  findSubstr(pat, str)::
    if std.isString(pat) && std.isString(str) then std.native('$find')(pat, str) else stock.findSubstr(pat, str),

  // The stock function prunes each child twice, and so takes twice as long for each level.
  prune(a)::
    local type = std.type(a);
    local kept(x) = local t = std.type(x); t != 'null' && (t != 'array' && t != 'object' || std.length(x) > 0);
    if type == 'array' then std.filter(kept, [std.prune(x) for x in a])
    else if type == 'object' then { [k]: x for k in std.objectFields(a) for x in [std.prune(a[k])] if kept(x) }
    else a,
}
