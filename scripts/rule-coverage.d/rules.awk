# Reads "FILE LINE COLUMN COUNT" for each region that llvm-cov counts, and reports the rules.
#
# A rule is a way out: a `return`, a match arm or a `then` on one line, or the last line of a block.
# It is reached if all of that line ran. Ways that only decline or panic are not rules.
# Coverage cannot see whether a final `then_some(value)` gave the value, so those are counted apart.

function declines(code) {
    return code ~ /^(\?|(return )?(None|false)|continue|break|\{\}|\}|unreachable!|panic!)/
}

function finish(    line, text, last, is_way_out) {
    for (line = 1; line in source; line++) {
        text = source[line]
        sub(/^ */, "", text)
        if (line in counted) last = line
        else if (text !~ /^[?}]/ && declines(text)) last = 0
        if (last && (text ~ /^\}/ || (last == line && text ~ /^return |=> [^{]|\.then\(\|\| [^{]/))) {
            is_way_out[last]
            last = 0
        }
    }
    for (line = 1; line in source; line++) {
        text = source[line]
        sub(/^ */, "", text)
        if (!(line in is_way_out) || declines(text) || text ~ /=> (return )?(None|false|break|continue),|=> (\{\}|unreachable!|panic!)/) continue
        if (line in missed) print file ":" line ": " text
        else if (text ~ /then_some\(/ && text !~ /\?/) { unseen++; continue }
        else reached++
        rules++
    }
    delete source; delete counted; delete missed
}

$1 != file {
    finish()
    file = $1
    for (count = 0; (getline content < file) > 0;) source[++count] = content
}

!declines(substr(source[$2], $3)) {
    counted[$2]
    if ($4 == 0) missed[$2]
}

END {
    finish()
    printf "%s: %d of %d rules reached (%.1f%%); %d more ran with an unknown outcome\n", kind, reached, rules, 100 * reached / rules, unseen
}
