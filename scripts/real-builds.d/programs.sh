# The real programs that the scripts build. Each has a driver and a job in this folder.
jobs=$root/scripts/real-builds.d
real_programs=(sqlite lua zstd)
# These are tuned with intrinsics.
simd_libraries=(blake3 libdeflate webp)

# Puts their sources in ./vendor.
fetch_programs() {
    cargo init --quiet --lib --vcs none --name sources
    cargo add --quiet --no-default-features libsqlite3-sys@=0.41.0 lua-src@=551.1.1 zstd-sys@=2.2.1 \
        blake3@=1.8.9 libdeflate-sys@=1.27.1 libwebp-sys@=0.14.5
    cargo vendor --quiet --respect-source-config >/dev/null
}

# Sets `options` and `sources` for clang, and `input`, the argument that gives the program its job.
describe_program() {
    case $1 in
    sqlite)
        options=(-Ivendor/libsqlite3-sys/sqlite3)
        sources=(vendor/libsqlite3-sys/sqlite3/sqlite3.c)
        input=$jobs/job.sql
        ;;
    lua)
        options=(-DLUA_USE_POSIX -Ivendor/lua-src/lua-5.4.9)
        sources=(vendor/lua-src/lua-5.4.9/*.c)
        input=$jobs/job.lua
        ;;
    zstd)
        options=(-Ivendor/zstd-sys/zstd/lib)
        sources=(vendor/zstd-sys/zstd/lib/{common,compress,decompress}/*.[cS])
        input=vendor/libsqlite3-sys/sqlite3/sqlite3.c
        ;;
    blake3)
        options=(-DBLAKE3_NO_AVX512 -Ivendor/blake3/c)
        sources=(vendor/blake3/c/blake3{,_dispatch,_portable,_sse2,_sse41,_avx2}.c)
        input=vendor/libsqlite3-sys/sqlite3/sqlite3.c
        ;;
    libdeflate)
        options=(-DLIBDEFLATE_ASSEMBLER_DOES_NOT_SUPPORT_{AVX512VNNI,AVX_VNNI,VPCLMULQDQ} -Ivendor/libdeflate-sys/libdeflate)
        sources=(vendor/libdeflate-sys/libdeflate/lib/{,x86/}*.c)
        input=vendor/libsqlite3-sys/sqlite3/sqlite3.c
        ;;
    webp)
        options=(-Ivendor/libwebp-sys/vendor)
        sources=(vendor/libwebp-sys/vendor/{sharpyuv,src/{dec,dsp,enc,utils}}/*.c)
        input=/dev/null
        ;;
    *)
        echo "no program $1" >&2
        exit 1
        ;;
    esac
    sources+=("$jobs/$1.c")
}
