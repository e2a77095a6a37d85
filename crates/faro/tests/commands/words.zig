const std = @import("std");

pub fn main() !void {
    var counts = std.StringHashMap(u32).init(std.heap.page_allocator);
    var words = std.mem.tokenizeScalar(u8, "to be or not to be", ' ');
    while (words.next()) |word| (try counts.getOrPutValue(word, 0)).value_ptr.* += 1;
    std.debug.print("{d} {d:.2}\n", .{ counts.get("be").?, @sqrt(@as(f64, @floatFromInt(counts.count()))) });
}
