local seed = 7
local function random(limit)
  seed = seed * 48271 % 2147483647
  return seed % limit
end

-- Strings, patterns and sorting.
local words, counts = {}, {}
for i = 1, 300000 do words[i] = string.char(97 + random(26), 97 + random(9), 97 + random(5)):rep(1 + random(2)) end
local text = table.concat(words, " ")
for word in text:gmatch("%a+") do counts[word] = (counts[word] or 0) + 1 end
table.sort(words, function(a, b) return counts[a] > counts[b] or counts[a] == counts[b] and a < b end)
print(words[1], words[#words], select(2, text:gsub("(%a)%1", string.upper)))

-- Floats and bits.
local inside, hash = 0, 0
for y = -1, 1, 1 / 128 do
  for x = -2, 1, 1 / 128 do
    local a, b, n = 0, 0, 0
    while n < 200 and a * a + b * b < 4 do a, b, n = a * a - b * b + x, 2 * a * b + y, n + 1 end
    inside, hash = inside + n // 200, (hash << 5 | hash >> 59) ~ n
  end
end
print(inside, ("%x %.17g"):format(hash, math.log(inside) ^ math.pi), ("<i3d"):unpack(("<i3d"):pack(-5, 0.1)))

-- Allocation, coroutines and errors.
local function tree(depth) return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) } end
local function walk(node)
  coroutine.yield(#node)
  for _, child in ipairs(node) do walk(child) end
end
local edges, caught = 0, 0
for _ = 1, 8 do
  for children in coroutine.wrap(function() walk(tree(15)) end) do
    edges = edges + children
    if not pcall(assert, random(4) > 0) then caught = caught + 1 end
  end
end
print(edges, caught, load(string.dump(load("return 6 * ...")))(7))
