# samples/slurm.sh and the commands of kfade-batch(7), on a private two-node cluster.
load ../support/command
load ../support/splice

# wait_until COMMAND...: polls, with a timeout of 2 minutes.
wait_until() {
    local deadline=$((SECONDS + 120))
    until "$@"; do
        ((SECONDS < deadline)) || { tail -n 20 "$CLUSTER"/*.log && return 1; }
        sleep 0.2
    done
}

start_daemon() {
    "$@" >>"$CLUSTER/$1.log" 2>&1 </dev/null 3>&- &
    echo $! >>"$CLUSTER/pids"
}

list_free_ports() {
    node -e 'const servers = [0, 1, 2].map(() => require("net").createServer().listen(0, "127.0.0.1"));
        setImmediate(() => { console.log(servers.map(s => s.address().port).join(" ")); process.exit(); })'
}

are_nodes_idle() {
    [[ $(sinfo --noheader --states idle --format %D 2>/dev/null) == 2 ]]
}

is_queue_empty() {
    local jobs
    jobs=$(squeue --noheader) && [[ -z $jobs ]]
}

# NoInAddrAny binds the daemons to the host name's address, which is 127.0.1.1 on Debian.
write_configuration() {
    local ports host user
    read -ra ports < <(list_free_ports)
    host=$(hostname -s) user=$(id -un)
    cat >"$SLURM_CONF" <<EOF
ClusterName=kfade
SlurmctldHost=$host
SlurmctldPort=${ports[0]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$user
SlurmdUser=$user
AuthInfo=socket=$CLUSTER/munge.socket
StateSaveLocation=$CLUSTER/state
SlurmdSpoolDir=$CLUSTER/spool-%n
SlurmctldPidFile=$CLUSTER/slurmctld.pid
SlurmdPidFile=$CLUSTER/slurmd-%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
NodeName=node1 NodeHostname=$host Port=${ports[1]} CPUs=2
NodeName=node2 NodeHostname=$host Port=${ports[2]} CPUs=2
PartitionName=all Nodes=node1,node2 Default=YES
EOF
}

setup_file() {
    local name
    PATH=$SOURCE/build/slurm/usr/bin:$SOURCE/build/slurm/usr/sbin:$PATH:/usr/sbin
    command -v slurmd || { echo 'Slurm is missing; run tests/run.sh' && return 1; }
    # Settings of another cluster must not apply.
    for name in "${!SLURM_@}" "${!SBATCH_@}" "${!SQUEUE_@}"; do
        unset "$name"
    done
    export CLUSTER=$BATS_FILE_TMPDIR SLURM_CONF=$BATS_FILE_TMPDIR/slurm.conf
    write_configuration
    mungekey --create --keyfile "$CLUSTER/munge.key"
    start_daemon munged --foreground --force --key-file "$CLUSTER/munge.key" \
        --socket "$CLUSTER/munge.socket" --pid-file "$CLUSTER/munge.pid" --seed-file "$CLUSTER/munge.seed"
    wait_until test -S "$CLUSTER/munge.socket"
    start_daemon slurmctld -D
    for name in node1 node2; do
        start_daemon slurmd -D -N $name -d "$(command -v slurmstepd)"
    done
    wait_until are_nodes_idle
}

has_exited() {
    [[ $(ps -o state= -p "$1") != [^Z] ]]
}

teardown_file() {
    local pid
    [[ -e ${CLUSTER:-}/pids ]] || return 0
    if scancel --partition all; then
        wait_until is_queue_empty || true
    fi
    for pid in $(tac "$CLUSTER/pids"); do
        kill "$pid" || true
        wait_until has_exited "$pid"
    done
}

# get_manual_command INDEX: that sbatch example of kfade-batch(7), counted from 1.
get_manual_command() {
    awk -v expected="$1" '/^sbatch/ { is_selected = ++count == expected } /^\.Ed/ { is_selected = 0 }
        is_selected' "$SOURCE/man/kfade-batch.7" | sed 's/\\e$/\\/'
}

@test "slurm.sh resumes after a killed task, and joins the parts by copying" {
    local job_ids stamp output='my 100% film.mp4'
    local arguments=("$DAWN" --title "It's \$HOME" --size 176x144 --fps 10 --seconds 6)
    run_ffmpeg -f lavfi -i sine=d=6 song.wav
    # Task 1 waits in this wrapper, so that it is running when it is killed.
    mkdir bin
    cat >bin/kfade-render <<EOF
#!/bin/sh
[ "\${SLURM_ARRAY_TASK_ID:-}" != 1 ] || { touch started && exec sleep 120; }
exec '$BUILD/bin/kfade-render' "\$@"
EOF
    chmod +x bin/kfade-render
    job_ids=$(PATH=$PWD/bin:$PATH "$SOURCE/samples/slurm.sh" 25 "$output" "${arguments[@]}" -- --audio song.wav)
    [[ $job_ids =~ ^array\ ([0-9]+),\ join\ [0-9]+$ ]]
    wait_until test -e started
    scancel --full --signal KILL "${BASH_REMATCH[1]}_1"
    wait_until is_queue_empty
    assert_equal "$(cd "$output.parts" && echo ./*.mp4)" './000000.mp4 ./000002.mp4'
    [[ ! -e $output ]]

    stamp=$(stat -c '%i %y' "$output.parts"/00000[02].mp4)
    "$SOURCE/samples/slurm.sh" 25 "$output" "${arguments[@]}" -- --audio song.wav
    wait_until is_queue_empty
    assert_equal "$(stat -c '%i %y' "$output.parts"/00000[02].mp4)" "$stamp"
    grep '60 frames copied' "$output.parts/join.log"
    kfade-render -q "${arguments[@]}" -o whole.mp4
    assert_equal "$(list_frames "$output" | cut -d' ' -f1)" "$(seq 0 100 5900)"
    assert_true "$(measure_min_psnr whole.mp4 "$output" 0 59) >= 38"
    assert_true "($(probe_stream "$output" a duration) - 6) ^ 2 < 0.03 ^ 2"
}

@test "the manual's array runs every line of a job file, on both nodes" {
    run_ffmpeg -i "$DAWN" -s 32x18 a.png
    printf 'a.png -s 0.1 -o %d.hash\n' {1..23} >jobs.txt
    SBATCH_JOB_NAME=manual sh -ec "$(get_manual_command 1)"
    wait_until is_queue_empty
    kfade-render -q a.png -s 0.1 -o expected.hash
    for i in {1..23}; do
        cmp "$i.hash" expected.hash
    done
    assert_equal "$(squeue --noheader --states all --name manual --format '%T %N' | sort -u | xargs)" \
        'COMPLETED node1 COMPLETED node2'
}

@test "the manual's array renders every frame of one job" {
    mkdir photos
    run_ffmpeg -i "$DAWN" -s 16x10 photos/a.png
    # A hundredth of the frames keeps the test short.
    sh -ec "$(get_manual_command 2 | sed 's/\* 1000/* 10/; s/+ 999/+ 9/; s/-s 600/-s 6/')"
    wait_until is_queue_empty
    kfade-render -q photos/ -s 6 -o expected/
    assert_equal "$(find f -name '*.png' | wc -l)" 180
    diff -r --exclude '.*' f expected
}
