-- Arithmetic, method calls, string handling and a priority queue.
local Vector = {}
Vector.__index = Vector
local function vector(x, y) return setmetatable({ x = x, y = y }, Vector) end
function Vector:plus(other) return vector(self.x + other.x, self.y + other.y) end
function Vector:length() return math.sqrt(self.x * self.x + self.y * self.y) end

local position, travelled = vector(0, 0), 0
for step = 1, 60000 do
  position = position:plus(vector(step % 7 - 3, step % 5 - 2))
  travelled = travelled + position:length()
end

local function paths(across, down)
  if across == 0 or down == 0 then return 1 end
  return paths(across - 1, down) + paths(across, down - 1)
end

local lines = {}
for i = 1, 12000 do lines[i] = string.format("key%d=%d", i * 37 % 1009, i) end
local totals = {}
for key, value in table.concat(lines, "\n"):gmatch("(%w+)=(%d+)") do
  totals[key] = (totals[key] or 0) + tonumber(value)
end
local keys = {}
for key in pairs(totals) do keys[#keys + 1] = key end
table.sort(keys)

local heap = {}
for i = 1, 60000 do
  local at, value = #heap + 1, i * 7907 % 65537
  while at > 1 and heap[at // 2] > value do heap[at], at = heap[at // 2], at // 2 end
  heap[at] = value
end

print(string.format("%.1f", travelled), paths(10, 10), totals[keys[1]], heap[1])
