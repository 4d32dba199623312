-- Exercises Lua's compiler, virtual machine, collector and libraries, checking each result by a second route.

local function arithmetic()
  local composite, primes = {}, 0
  for n = 2, 100000 do
    if not composite[n] then
      primes = primes + 1
      for multiple = n * n, 100000, n do composite[multiple] = true end
    end
  end
  assert(primes == 9592)
  local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end
  assert(fibonacci(24) == 46368)
  for n = -2000, 2000 do
    assert(n // 7 * 7 + n % 7 == n and (n ~ 0x55) == (n | 0x55) - (n & 0x55) and (n << 3) == n * 8 and ~n == -n - 1)
    local x = n / 100
    assert(math.abs(math.sin(x) ^ 2 + math.cos(x) ^ 2 - 1) < 1e-12 and math.floor(x) <= x and math.ceil(x) >= x)
    assert(math.abs(math.log(math.exp(x)) - x) < 1e-9 and tonumber(("%a"):format(x)) == x)
  end
  assert(math.maxinteger + 1 == math.mininteger and math.tointeger(2 ^ 53) == 1 << 53 and math.ult(1, -1))
end

local function strings()
  local words = {}
  for n = 1, 5000 do words[n] = ("%s%04x=%d"):format(("k"):rep(n % 5 + 1), n, n * 3) end
  local text, seen = table.concat(words, ", "), 0
  for key, value in text:gmatch("k+(%x+)=(%d+)") do
    assert(tonumber(key, 16) * 3 == tonumber(value))
    seen = seen + 1
  end
  assert(seen == #words and text:upper():lower():reverse():reverse() == text)
  assert(text:gsub("(%w+)=(%w+)", "%2=%1"):gsub("(%w+)=(%w+)", function(a, b) return b .. "=" .. a end) == text)
  assert(("f(a(b)c) d"):match("%b()") == "(a(b)c)" and ("THE (quick) fox"):find("%f[%a]%l+") == 6)
  local a, b, c, d = string.unpack("<i3>I2zd", string.pack("<i3>I2zd", -5, 513, "name", 0.25))
  assert(a == -5 and b == 513 and c == "name" and d == 0.25)
  local unicode = utf8.char(72, 228, 8364, 128512)
  assert(#unicode == 10 and utf8.len(unicode) == 4 and utf8.codepoint(unicode, utf8.offset(unicode, 3)) == 8364)
  assert(load("return " .. ("%q"):format("a\n\0\"b"))() == "a\n\0\"b")
end

local function tables()
  local values, size = {}, 10007
  for n = 1, size do values[n] = n * 7919 % size end
  table.sort(values, function(a, b) return a > b end)
  for index, value in ipairs(values) do assert(value == size - index) end
  table.insert(values, 1, "first")
  assert(table.remove(table.move(values, 1, 3, 2, { 0 }), 2) == "first" and select("#", table.unpack(values, 1, 9)) == 9)
  local map, sum = {}, 0
  for n = 1, 5000 do map["k" .. n], map[n + 0.5] = n, n end
  for key, value in pairs(map) do sum, map[key] = sum + value, nil end
  assert(sum == 5000 * 5001 and next(map) == nil)
end

local function objects()
  local Vector = {}
  local function vector(x, y) return setmetatable({ x = x, y = y }, Vector) end
  Vector.__index = { dot = function(a, b) return a.x * b.x + a.y * b.y end }
  Vector.__add = function(a, b) return vector(a.x + b.x, a.y + b.y) end
  Vector.__eq = function(a, b) return a.x == b.x and a.y == b.y end
  Vector.__lt = function(a, b) return a:dot(a) < b:dot(b) end
  Vector.__tostring = function(a) return a.x .. "," .. a.y end
  local total = vector(0, 0)
  for n = 1, 20000 do total = total + vector(n, 1) end
  assert(total == vector(200010000, 20000) and vector(1, 1) < total and tostring(total) == "200010000,20000")

  local weak, finalized = setmetatable({}, { __mode = "k" }), 0
  for _ = 1, 1000 do weak[setmetatable({}, { __gc = function() finalized = finalized + 1 end })] = true end
  collectgarbage()
  collectgarbage()
  assert(finalized == 1000 and next(weak) == nil)
end

local function control()
  local sum, closed = 0, false
  for square in coroutine.wrap(function() for n = 1, 10000 do coroutine.yield(n * n) end end) do sum = sum + square end
  assert(sum == 10000 * 10001 * 20001 // 6)
  local ok, problem = pcall(function()
    local _ <close> = setmetatable({}, { __close = function() closed = true end })
    local missing
    return missing.field
  end)
  assert(not ok and closed and problem:find("attempt to index a nil value %(local 'missing'%)"))
  assert(select(2, xpcall(error, debug.traceback, "trace")):find("stack traceback"))
  assert(debug.getinfo(1, "S").short_src:find("workload"))
end

local function compiler()
  for n = 1, 500 do
    local source = ([[
      local total, count = 0x0, 0 -- a comment
      for i = 1, %d do if i %% 2 == 0 and not (i < 0) then goto skip end total = total + i ::skip:: end
      repeat count = count + 1 until count >= 3
      while count > 0 do count = count - 1 end
      return (function(...) return total + count + #{ ... } end)("\u{41}", [=[b]=], 1e2)]]):format(n)
    assert(load(string.dump(assert(load(source)), n % 2 == 0), "dumped", "b")() == ((n + 1) // 2) ^ 2 + 3)
  end
  assert(select(2, load("x = = 1")):find("unexpected symbol"))
end

local function files()
  local file = assert(io.open("scratch.txt", "w+"))
  file:write("line\n", 12.5, " ", 7, "\nrest"):seek("set")
  local line, float, integer = file:read("l", "n", "n")
  assert(line == "line" and float == 12.5 and integer == 7 and file:read("a") == "\nrest" and file:close())
  assert(os.remove("scratch.txt") and os.date("!%Y-%m-%d", 86400 * 365) == "1971-01-01")
end

for round = 1, 6 do
  collectgarbage(round % 2 == 0 and "generational" or "incremental")
  for _, part in ipairs { arithmetic, strings, tables, objects, control, compiler, files } do part() end
end
return true
