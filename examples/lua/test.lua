-- Other work than in training: a serialiser, edit distances, closures and a matrix product.
local function serialise(value, out)
  if type(value) ~= "table" then
    out[#out + 1] = tostring(value)
    return out
  end
  out[#out + 1] = "["
  for _, item in ipairs(value) do serialise(item, out) end
  out[#out + 1] = "]"
  return out
end
local function nest(depth) return depth == 0 and depth or { depth, nest(depth - 1), "leaf", nest(depth - 1) } end
local text = table.concat(serialise(nest(13), {}), " ")

local function distance(a, b)
  local row = {}
  for j = 0, #b do row[j] = j end
  for i = 1, #a do
    local diagonal = row[0]
    row[0] = i
    for j = 1, #b do
      local cost = a:byte(i) == b:byte(j) and 0 or 1
      diagonal, row[j] = row[j], math.min(row[j] + 1, row[j - 1] + 1, diagonal + cost)
    end
  end
  return row[#b]
end

local function counter(step) local sum = 0; return function() sum = sum + step; return sum end end
local counted = 0
for step = 1, 30000 do local next_count = counter(step); counted = counted + next_count() + next_count() end

local size, matrix, trace = 70, {}, 0
for i = 1, size do
  matrix[i] = {}
  for j = 1, size do matrix[i][j] = (i * j) % 11 / 4 end
end
for i = 1, size do
  for j = 1, size do
    for k = 1, size do trace = trace + matrix[i][k] * matrix[k][j] end
  end
end

print(#text, distance(text:sub(1, 350), text:sub(1001, 1350):reverse()), counted, trace)
