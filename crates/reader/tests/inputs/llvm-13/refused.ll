@pair = global ppc_fp128 zeroinitializer
