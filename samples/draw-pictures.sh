#!/usr/bin/env bash
# Regenerates the sample images and the README's animations. Requires libvips-tools.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# NAME SKY HORIZON SUN SUN_X SUN_Y FAR_HILLS NEAR_HILLS SHORE
draw() {
    cat >"$scratch/picture.svg" <<SVG
<svg xmlns="http://www.w3.org/2000/svg" width="1280" height="720">
  <linearGradient id="sky" x2="0" y2="1">
    <stop stop-color="$2"/><stop offset="0.7" stop-color="$3"/><stop offset="1" stop-color="$2"/>
  </linearGradient>
  <rect width="1280" height="720" fill="url(#sky)"/>
  <circle cx="$5" cy="$6" r="110" fill="$4" opacity="0.25"/>
  <circle cx="$5" cy="$6" r="70" fill="$4"/>
  <path d="M0 400L170 290 300 380 470 240 700 430 880 340 1040 410 1180 310 1280 370V510H0Z" fill="$7"/>
  <path d="M0 450Q200 380 420 470T860 460 1280 440V520H0Z" fill="$8"/>
  <path d="M$(($5 - 90)) 550h180m-150 26h120m-95 26h70" stroke="$4" stroke-width="7" opacity="0.6"/>
  <path d="M0 620Q260 590 520 720H0ZM120 625l45-150 45 150ZM215 635l32-105 32 110Z" fill="$9"/>
</svg>
SVG
    vips flatten "$scratch/picture.svg" "pictures/$1.png[strip,compression=9,filter=all]"
}
draw 1-dawn '#3b4a8c' '#ffb27a' '#fff1c4' 800 300 '#7a5c8e' '#463e6e' '#1f1d3a'
draw 2-noon '#2f86d6' '#d3ecfa' '#fffbe0' 1000 140 '#6f9bb5' '#3f8a5a' '#1d4a30'
draw 3-night '#070b24' '#2d3f78' '#e8edf7' 330 150 '#1c2550' '#111838' '#05071a'

kfade-render pictures/1-dawn.png --size 384x --seconds 4 --fps 15 --fade in-out --out fade.webp
./film.sh film.webp --size 384x256 --fps 15
