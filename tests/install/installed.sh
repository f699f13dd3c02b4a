#!/usr/bin/env bash
# Installs in one WAY, moves the tree, and builds and runs programs against it.
# Usage: installed.sh CMAKE BUILD LIBDIR VERSION prefix|TGZ|DEB
# shellcheck source=common.sh
source "$(dirname "$0")/common.sh"
readonly build=$2 libdir=$3 version=$4 way=$5
readonly prefix=$work/moved
missing=

# As Ninja, CPack does not first run `make all` in a folder that other tests are using.
pack() {
  "$(dirname "$cmake")/cpack" --config "$build/CPackConfig.cmake" -G "$way" -B "$work/packages" \
    -D CPACK_CMAKE_GENERATOR=Ninja
}

# Files that a compiler, the loader or a finder could take for cuDNN's. The drop-ins are in
# folders that nothing searches.
shadows() {
  find "$1" \( -name 'libcudnn*' -o -name 'cudnn*.h' -o -name 'cudnn*.pc' -o -name 'ld.so.conf*' \) \
    -not -path '*/dnnshim/cudnn-[4-9]/*'
}

case $way in
  prefix)
    passes 'cmake --install' '' "$cmake" --install "$build" --prefix "$work/first"
    tree=first
    ;;
  TGZ)
    passes 'cpack makes an archive' '' pack
    mkdir first
    passes 'it unpacks' '' tar -xf packages/dnnshim-"$version"-*.tar.gz -C first --strip-components 1
    tree=first
    ;;
  DEB)
    command -v dpkg-shlibdeps >/dev/null || skip 'dpkg-dev is not installed'
    passes 'cpack makes a Debian package' '' pack
    passes 'it names what it needs' 'libc6' dpkg-deb --field packages/*.deb Depends
    passes 'it unpacks' '' dpkg-deb --extract packages/dnnshim_"$version"_*.deb first
    tree=first/usr
    ;;
esac
finish || exit 1
empty "nothing shadows the system's cuDNN" shadows first
mv "$tree" "$prefix"

passes 'every header is there' '' diff -r "$root/include/dnnshim" "$prefix/include/dnnshim"
empty 'no text file names a folder of the build' \
  grep -rIlF -e "$build/" -e "$root/" -e "$work/" "$prefix"
empty 'no binary searches one' grep -E 'RPATH|RUNPATH|readelf' \
  <(readelf -d "$prefix/$libdir/libdnnshim.so" "$prefix/bin/dnnshim" 2>&1)
for folder in "$build"/dnnshim/cudnn-*; do
  [[ -d $folder ]] || continue
  installed=$prefix/dnnshim/${folder##*/}
  # A package's core is stripped.
  passes "${folder##*/} is there" '' diff -r -x 'libcudnn_dnnshim.*' "$folder" "$installed"
  core=lib64/libcudnn_dnnshim.so.$version
  passes 'with the core' '' cmp "$installed/$core" "$prefix/dnnshim/cudnn-9/$core"
  if [[ $way == prefix ]]; then
    passes 'as a hard link' '' test "$installed/$core" -ef "$prefix/dnnshim/cudnn-9/$core"
  fi
done
passes 'the tool runs' '' env DNNSHIM_DEVICE=cpu "$prefix/bin/dnnshim" check 'conv x=1x2x5x5 w=3x2x3x3'

for language in C CXX; do
  builds_and_runs "a $language project" using_package "$language" \
    -DCMAKE_PREFIX_PATH="$prefix" -DLANGUAGE="$language" -DREQUEST="$version" \
    -DLIBND4J_HEADERS="$root/tests/api/nd4j/standin"
  passes 'it loads the moved library' "$prefix/.*libdnnshim.so" ldd "$language/with_shared"
done
passes "libnd4j's helpers are built in" 'dnnshimNd4jRunCall' readelf -W --dyn-syms CXX/with_nd4j_helpers
fails 'a later version is refused' 'compatible with requested version' \
  "$cmake" C -DREQUEST=$((${version%%.*} + 1))

mkdir -p cudnn/include cudnn/lib
printf '#define CUDNN_%s\n' 'MAJOR 7' 'MINOR 6' 'PATCHLEVEL 5' >cudnn/include/cudnn.h
touch cudnn/lib/libcudnn.so.7
printf '#!/bin/sh\necho "Cuda compilation tools, release 13.0, V13.0.88"\n' >nvcc
chmod +x nvcc
passes 'the CMake modules work' 'cuDNN is 7.6.5 and the toolchain is unsupported' \
  "$cmake" -S "$projects/using_modules" -B modules -DCMAKE_PREFIX_PATH="$prefix" \
  -DCUDNN_ROOT="$work/cudnn" -DNVCC="$work/nvcc"

if command -v pkg-config >/dev/null; then
  export PKG_CONFIG_LIBDIR=$prefix/$libdir/pkgconfig PKG_CONFIG_PATH=
  compile=("${CC:-cc}" -std=c99 "$projects/programs/convolve.c")
  passes 'pkg-config has the version' '' pkg-config --exact-version "$version" dnnshim
  read -ra flags < <(pkg-config --cflags --libs dnnshim)
  passes 'a pkg-config program builds' '' "${compile[@]}" "${flags[@]}" -o pc_shared
  passes 'it runs' "$right" env LD_LIBRARY_PATH="$prefix/$libdir" ./pc_shared
  rm "$prefix/$libdir"/libdnnshim.so*
  read -ra flags < <(pkg-config --static --cflags --libs dnnshim)
  passes 'a static pkg-config program builds' '' "${compile[@]}" "${flags[@]}" -o pc_static
  passes 'it runs' "$right" ./pc_static
else
  missing='pkg-config is not installed'
fi
finish_unless "$missing"
