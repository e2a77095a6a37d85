@answer = global i32 42
