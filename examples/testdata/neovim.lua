-- Edits a project through Neovim's own client. An error ends Neovim with the code 1.
local patience = 60000
local project = 'my dépôt/'

local function write(name, lines)
  vim.fn.mkdir(vim.fs.dirname(project .. name), 'p')
  vim.fn.writefile(lines, project .. name)
end

local function await(what, condition)
  assert(vim.wait(patience, condition, 10), 'timed out waiting for ' .. what)
end

local function expect(got, want)
  assert(vim.deep_equal(got, want), vim.inspect(got) .. ' is not ' .. vim.inspect(want))
end

local function ask(method, pattern)
  assert(vim.fn.search(pattern, 'cw') > 0, pattern)
  local params = vim.lsp.util.make_position_params(0, 'utf-16')
  local _, answer = next(assert(vim.lsp.buf_request_sync(0, 'textDocument/' .. method, params, patience)))
  return assert(answer.result, vim.inspect(answer))
end

write('.kapitan', { 'global: {inventory-backend: reclass}' })
write('inventory/classes/app/web.yml', { 'parameters:', '  web: {port: 80}' })
write('inventory/targets/dev.yml', { 'classes: [app.web]' })
local prod = { '\u{feff}classes: [app.web]\r', 'parameters:\r', '  web: {port: 443}\r', '  url: "😀é ${web:port}"\r' }
write('inventory/targets/prod.yml', prod)

vim.cmd('filetype on')
vim.cmd.edit(vim.fn.fnameescape(project .. 'inventory/targets/prod.yml'))
await('the server', function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)

local hover = ask('hover', '${').contents.value
assert(hover:find('443\n```\nin `prod`.*overrides.*web.yml:2'), hover)
local definitions = vim.lsp.util.locations_to_items(ask('definition', '${'), 'utf-16')
table.sort(definitions, function(a, b) return a.lnum > b.lnum end)
expect(vim.tbl_map(function(item) return { vim.fs.basename(item.filename), item.lnum, item.col } end, definitions),
  { { 'prod.yml', 3, 9 }, { 'web.yml', 2, 9 } })

vim.api.nvim_buf_set_lines(0, 3, 4, true, { '  url: "😀é ${web:prot}"' })
await('an error', function() return #vim.diagnostic.get(0) == 1 end)
local fault = vim.diagnostic.get(0)[1]
expect(vim.api.nvim_buf_get_text(0, fault.lnum, fault.col, fault.end_lnum, fault.end_col, {}), { '${web:prot}' })

vim.api.nvim_buf_set_lines(0, 3, 4, true, { '  url: "😀é ${web:}"' })
vim.lsp.util.apply_text_edits({ ask('completion', ':\\zs}').items[1].textEdit }, vim.api.nvim_get_current_buf(), 'utf-16')
await('no error', function() return #vim.diagnostic.get(0) == 0 end)

vim.fn.search('app.web', 'w')
vim.lsp.buf.rename('site.front')
await('the new file', function() return vim.uv.fs_stat(project .. 'inventory/classes/site/front.yml') end)
vim.cmd('silent wall')
prod[1] = '\u{feff}classes: [site.front]\r'
expect(vim.fn.readblob(project .. 'inventory/targets/prod.yml'), table.concat(prod, '\n') .. '\n')
expect(vim.fn.readfile(project .. 'inventory/targets/dev.yml'), { 'classes: [site.front]' })
expect(vim.uv.fs_stat(project .. 'inventory/classes/app/web.yml'), nil)
