# The real programs that the scripts build. Each has a driver and a job in this folder.
jobs=$root/scripts/real-builds.d
real_programs=(sqlite lua zstd)

# Puts their sources in ./vendor.
fetch_programs() {
    cargo init --quiet --lib --vcs none --name sources
    cargo add --quiet --no-default-features libsqlite3-sys@=0.41.0 lua-src@=551.1.1 zstd-sys@=2.2.1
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
    *)
        echo "no program $1" >&2
        exit 1
        ;;
    esac
    sources+=("$jobs/$1.c")
}
