#!/usr/bin/env bash
# Runs the manual's job array under a one-node Slurm, in a network namespace that has only loopback.
# A job is requeued, and must resume and end with the draws of a run that was never stopped.
set -euo pipefail
if [[ ${1:-} != inside ]]; then
    if [[ $EUID != 0 ]] || ! unshare --net true; then echo "skipped: needs root"; exit 0; fi
    [[ -n "${EXAMPLES:-}" ]] || cargo build --workspace --examples --locked --quiet
    command -v slurmctld slurmd sbatch munged ip | wc -l | grep -qx 5 || {
        apt-get update -qq
        apt-get install -y -qq --no-install-recommends slurmctld slurmd slurm-client munge iproute2
    }
    exec unshare --net bash "$0" inside
fi

program=$(realpath "${EXAMPLES:-target/debug/examples}/eight_schools")
manual=$PWD/docs/long-runs.md
work=$(mktemp -d)
daemons=()
finish() {
    [[ $? == 0 ]] || tail -n 20 "$work"/*.log "$work"/*.out
    timeout 5 scancel --signal=KILL --full --user=root 2> /dev/null || true
    kill "${daemons[@]}" || true
    wait
    rm -rf "$work"
}
trap finish EXIT
await() {
    local end=$((SECONDS + 120))
    until eval "$1"; do
        ((SECONDS < end)) || { echo "never came: $1"; return 1; }
        sleep 0.1
    done
}

cd "$work"
chmod 755 .
ip link set lo up
# Slurm's look-ups find no IPv4 address while 127.0.0.1 is the only one.
ip address add 127.0.0.2/8 dev lo
mkdir -p state spool target/release/examples
ln -s "$program" target/release/examples/
export SLURM_CONF=$work/slurm.conf
cat > slurm.conf <<END
ClusterName=one
SlurmctldHost=$(hostname -s)(127.0.0.1)
AuthInfo=socket=$work/munge.socket,cred_expire=5
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=node NodeAddr=127.0.0.1 NodeHostname=$(hostname -s) CPUs=2
PartitionName=all Nodes=node Default=YES
END
mungekey --create --keyfile=munge.key
munged --foreground --key-file="$work/munge.key" --socket="$work/munge.socket" \
    --pid-file="$work/munge.pid" --seed-file="$work/munge.seed" 2> munge.log & daemons+=($!)
await '[[ -S munge.socket ]]'
slurmctld -D 2> slurmctld.log & daemons+=($!)
slurmd -D -N node 2> slurmd.log & daemons+=($!)
await 'sinfo -h -t idle 2> /dev/null | grep -q node'

line='mh samples=2e6 thin=1000'
sed -n '/^#!.bin.bash/,/--seed/p' "$manual" | sed "s/mh samples=[^']*/$line/; s/every 1m/every 100ms/" > job.sh
job=$(sbatch --parsable --array=1-2 --cpus-per-task=1 --open-mode=append job.sh)
await 'compgen -G "runs/checkpoints/*seed=1.checkpoint" > /dev/null'
scontrol requeue "${job}_1"
await '[[ -z $(squeue -h) ]]'
scontrol show job "${job}_1" | grep -q 'JobState=COMPLETED'
scontrol show job "${job}_1" | grep -q 'Restarts=1'
grep -q 'stopped early' "slurm-${job}_1.out"

"$program" --infer "$line" --seed 1 --out unbroken --stream
cmp <(grep -h '^{"chain"' runs/*seed=1.json | sed 's/,$//' | sort) \
    <(grep -h '^{"chain"' unbroken/*.json | sed 's/,$//' | sort)
"$program" --merge runs/*.json > merged.log
grep '16,000 draws in 8 chains' merged.log
