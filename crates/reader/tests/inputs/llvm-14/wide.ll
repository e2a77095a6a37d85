target datalayout = "e-m:e-i64:64-f80:128-n8:16:32:64-S128"
@pair = external global { i64, i128 }
