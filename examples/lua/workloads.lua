-- lua workloads.lua NAME
local workloads = {}

function workloads.text()
  local words, total = {}, 0
  for i = 1, 25000 do words[i] = ("ab"):rep(i % 4 + 1) .. string.char(97 + i % 26) .. i % 97 end
  local text = table.concat(words, " ")
  for _ = 1, 3 do
    text = text:gsub("(%a+)(%d+)", "%2%1"):gsub("(%d+)(%a+)", function(number, word) return word .. number end)
  end
  for at = 1, #text - 8, 3 do
    if text:sub(at, at + 1) == "ba" or text:byte(at) < 58 then total = total + #text:sub(at, at + 8):upper() end
  end
  return total
end

function workloads.objects()
  local function tree(depth) return depth > 0 and { left = tree(depth - 1), right = tree(depth - 1) } or {} end
  local function count(node) return node.left and 1 + count(node.left) + count(node.right) or 1 end
  local function sum(...)
    local total = 0
    for i = 1, select("#", ...) do total = total + select(i, ...) end
    return total
  end
  local total, queue = 0, {}
  for _ = 1, 20 do total = total + count(tree(11)) end
  local numbers = coroutine.wrap(function() for i = 1, 40000 do coroutine.yield(i) end end)
  for i = 1, 40000 do
    table.insert(queue, function() return i end)
    if #queue > 8 then total = total + select(2, pcall(sum, numbers(), table.remove(queue, 1)(), 3)) end
  end
  return total
end

function workloads.graph()
  local edges, total = {}, 0
  for node = 1, 4000 do
    edges[node] = {}
    for i = 1, 5 do edges[node][(node * i * 31 + i) % 4000 + 1] = true end
  end
  for start = 1, 25 do
    local depth, queue, head = { [start] = 0 }, { start }, 1
    while queue[head] do
      for other in pairs(edges[queue[head]]) do
        if not depth[other] then depth[other], queue[#queue + 1] = depth[queue[head]] + 1, other end
      end
      total, head = total + depth[queue[head]], head + 1
    end
  end
  return total
end

function workloads.orbits()
  local bodies = {}
  for i = 1, 6 do bodies[i] = { x = i, y = -i / 3, dx = 0.0, dy = 0.4 / i, mass = 1 / i } end
  for _ = 1, 15000 do
    for _, a in ipairs(bodies) do
      for _, b in ipairs(bodies) do
        local x, y = b.x - a.x, b.y - a.y
        local pull = 0.001 * b.mass / (x * x + y * y + 0.5) ^ 1.5
        a.dx, a.dy = a.dx + x * pull, a.dy + y * pull
      end
      a.x, a.y = a.x + 0.01 * a.dx, a.y + 0.01 * a.dy
    end
  end
  return math.floor(bodies[1].y)
end

function workloads.parser()
  local lines, total = {}, 0
  for i = 1, 1500 do lines[i] = ("t[%d] = { name = %q, size = (%d + n) * 2, tags = { 'a', 'b' } }"):format(i, "n" .. i, i) end
  local source = "local t, n = {}, ...\n" .. table.concat(lines, "\n") .. "\nreturn t"
  for n = 1, 12 do
    local items = load(source)(n)
    table.sort(items, function(a, b) return a.name < b.name end)
    total = total + items[n].size + #source:match("tags = %b{}", n * 100)
  end
  return total
end

function workloads.puzzles()
  local function queens(all, columns, left, right)
    if columns == all then return 1 end
    local ways, free = 0, all & ~(columns | left | right)
    while free ~= 0 do
      local bit = free & -free
      ways, free = ways + queens(all, columns | bit, (left | bit) << 1, (right | bit) >> 1), free ~ bit
    end
    return ways
  end
  local crossed, primes = {}, 0
  for n = 2, 400000 do
    if not crossed[n] then
      primes = primes + 1
      for multiple = n * n, 400000, n do crossed[multiple] = true end
    end
  end
  return queens((1 << 11) - 1, 0, 0, 0) + primes
end

print(workloads[arg[1]]())
