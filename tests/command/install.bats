#!/usr/bin/env bats
load ../support/command

install_and_relocate() {
    cmake --install "$BUILD" --prefix "$PWD/first" >/dev/null
    mv first usr
}

@test "the installed programs are relocatable, and run with a read-only home directory" {
    install_and_relocate
    cp "$DAWN" in.png
    chmod a+x "$BATS_RUN_TMPDIR"
    chmod 777 .
    mkdir -m 555 home
    as=(env -u XDG_CACHE_HOME HOME="$PWD/home")
    [ "$(id -u)" != 0 ] || as+=(setpriv --reuid=65534 --regid=65534 --clear-groups)
    assert_silent "${as[@]}" usr/bin/kfade-render -q in.png --title A --size 99x99 -s 0.1 -o x.mp4
    usr/bin/kfade-compare -q x.mp4 x.mp4
    assert_stdout 3 probe_stream x.mp4 v nb_read_frames
    rm usr/lib/kfade/video.so
    assert_error 4 'install kfade and its libraries again' usr/bin/kfade-render in.png -o y.mp4
}

@test "the programs themselves link no libav, libvips, Mesa or Pango" {
    for program in kfade-render kfade-compare; do
        libraries=$(ldd "$BUILD/bin/$program")
        [[ $libraries == *libpng* && ! $libraries =~ libav|libsw|vips|Mesa|pango ]]
    done
}

@test "libkfade depends only on libc, exports only its API, and its header compiles as C and C++" {
    [ -z "$SANITIZED" ] || skip 'a sanitized libkfade requires the sanitizer runtime'
    install_and_relocate
    library=$(find usr -name libkfade.so)
    assert_equal "$(objdump -p "$library" | awk '/NEEDED|SONAME/ { print $2 }' | xargs)" 'libc.so.6 libkfade.so.1'
    assert_equal "$(nm -D --defined-only -j "$library")" \
        "$(grep -oP 'KFADE_API .*\Kkfade_\w+(?=\()' usr/include/kfade.h | sort)"
    read -ra flags <<<"$(PKG_CONFIG_PATH=${library%/*}/pkgconfig pkg-config --cflags --libs kfade)"
    printf '#include <kfade.h>\nint main(void) { return kfade_create(0) != 0; }\n' >a.c
    for compile in 'cc -std=c99' 'cc -std=c23' 'c++ -std=c++11 -x c++' 'c++ -std=c++26 -x c++'; do
        $compile -Wall -Wextra -Wpedantic -Werror a.c "${flags[@]}"
        LD_LIBRARY_PATH=${library%/*} ./a.out
    done
}

@test "the game sample matches its goldens" {
    [ -z "$SANITIZED" ] || skip 'a sanitized libkfade requires the sanitizer runtime'
    install_and_relocate
    cmake -S "$SOURCE/samples/game" -B game -DCMAKE_PREFIX_PATH="$PWD/usr"
    cmake --build game
    mkdir frames
    LIBGL_ALWAYS_SOFTWARE=1 game/game frames
    kfade-compare "$SOURCE/samples/game/golden" frames --tolerance 2 --max-pixels 0.5%
}

@test "the manual and completion are installed" {
    install_and_relocate
    pages=(usr/share/man/*/*)
    assert_equal ${#pages[@]} 7
    assert_stdout '' mandoc -Tlint "${pages[@]}"
    # shellcheck source=/dev/null
    . usr/share/bash-completion/completions/kfade-render
    _kfade-render '' --fad ''
    assert_equal "${COMPREPLY[*]}" '--fade --fade-in --fade-out'
    _kfade-render '' i --fade
    assert_equal "${COMPREPLY[*]}" 'in in-out'
    zsh -c '_arguments() { print -l -- $@; }; . usr/share/zsh/site-functions/_kfade-render' >spec
    grep -qx -e '--ease=.*:(linear in out smooth)' spec
}

@test "an old toolchain is rejected with its version" {
    mkdir bin
    for tool in cc:12.2.0:'GCC 16' cmake:3.25.1:'CMake 4.4' node:20.19.0:'Node.js 26'; do
        IFS=: read -r command version required <<<"$tool"
        printf '#!/bin/sh\necho %s\n' "$version" >"bin/$command"
        chmod +x "bin/$command"
        script=samples/build.sh
        [ "$command" != node ] || script=tests/run.sh
        assert_error 1 "requires $required or later" env -u CC PATH="$PWD/bin:$PATH" "$SOURCE/$script" -N
        # shellcheck disable=SC2154 # assert_error sets err
        [[ $err == *"reports $version."* ]]
        rm "bin/$command"
    done
}

# assert_needs_only_system_libraries ELF_FILE: a compiler from outside the distribution can add a
# search path to its own runtime libraries, or require their newer symbol versions.
assert_needs_only_system_libraries() {
    local library
    objdump -p "$1" >headers
    grep -q NEEDED headers
    assert_stdout '' awk '/RPATH|RUNPATH/' headers
    env -u LD_LIBRARY_PATH ldd -r "$1" >resolved 2>&1
    assert_stdout '' awk '/not found|undefined symbol/' resolved
    while read -r library; do
        library=$(awk -v name="$library" '$1 == name { print $3 }' resolved)
        [ -z "$library" ] || printf '*/%s\n' "${library#*/lib/}"
    done < <(awk '/NEEDED/ { print $2 }' headers) >>libraries
}

@test "the package names its dependencies, and needs nothing from the toolchain" {
    [ -z "$SANITIZED" ] || skip 'a sanitized build is not packaged'
    cpack --config "$BUILD/CPackConfig.cmake" -B . >/dev/null
    dpkg-deb -f ./*.deb Depends >depends
    for library in 'libosmesa6|libegl-mesa0' libavcodec libavformat libvips libpng libisal libzimg \
        libpango libpoppler-glib librsvg fonts-dejavu-core; do
        grep -qE "$library" depends
    done
    dpkg-deb -f ./*.deb Recommends | grep -q libheif-plugin-libde265
    dpkg-deb -x ./*.deb root
    for file in root/usr/bin/* root/usr/lib/kfade/* "$(find root -name libkfade.so)"; do
        assert_needs_only_system_libraries "$file"
    done
    sort -u libraries | xargs dpkg-query -S >/dev/null
    root/usr/bin/kfade-render "$DAWN" -s 0.1 -o x.mp4
}
