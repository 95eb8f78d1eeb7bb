#!/usr/bin/env bash
# Usage: make_root.sh FOLDER
# Puts Debian 13 and its Wine 10 into a new folder. Debian 12's Wine 8 cannot load deno.exe.
set -euo pipefail
root=$1
export DEBIAN_FRONTEND=noninteractive
apt=(apt-get --yes -qq --no-install-recommends -o DPkg::Lock::Timeout=600)

"${apt[@]}" update
# The keyring is named so that an old one, which does not know Debian 13's keys, is renewed.
"${apt[@]}" install bubblewrap debootstrap debian-archive-keyring

# The mirror is the one from which this machine's apt would fetch a package of Debian's.
address=$(cd / && apt-get download --print-uris debootstrap | cut -d"'" -f2)
debootstrap --variant=minbase trixie "$root" "${address%/pool/*}"
apt-config dump Acquire::http Acquire::https | grep -i proxy >"$root/etc/apt/apt.conf.d/proxy" || true
chroot "$root" "${apt[@]}" install wine wine64 locales fonts-liberation fonts-wqy-microhei
chroot "$root" apt-get clean

# Wine takes its code page from the locale: these give 1252 and 936.
for language in en_US zh_CN; do
  chroot "$root" localedef --inputfile $language --charmap UTF-8 $language.UTF-8
done
chroot "$root" useradd --uid 1500 --home-dir /lab tester
mkdir "$root/lab"
