#!/usr/bin/env bash
# Shows Squire sparing a leased version, on a real API server and MinIO that listen on loopback.
# Needs a JDK, Maven, and micromamba, mamba or conda. Needs no root and no Docker.
set -euo pipefail

keep=false build=true
for option in "$@"; do
  case $option in
    --keep) keep=true ;;
    --no-build) build=false ;;
    *) echo "usage: examples/demo.sh [--keep] [--no-build]" >&2 && exit 2 ;;
  esac
done

root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=dev/lib.sh
. "$root/dev/lib.sh"
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
squire=$root/cli/target/squire/bin/squire
table=s3://lake/db/docs.lance

say() { printf '\n== %s\n' "$*"; }

show() {
  echo "\$ $*"
  "$@"
}

need() {
  command -v "$1" >/dev/null || { echo "The demo needs $2 on the PATH. Install it, and run the demo again." >&2 && exit 1; }
}

prepare() {
  need "$java" "a JDK, 17 or later,"
  need mvn "Maven, 3.8.7 or later,"
  servers=$("$root/dev/tools" servers)
  lancedb=$("$root/dev/tools" lancedb)
  if $build; then
    say "Building Squire"
    mvn --quiet --batch-mode --file "$root/pom.xml" -DskipTests --projects cli,operator --also-make package
  fi
  export PATH=$servers/bin:$lancedb/bin:$PATH NODE_PATH=$lancedb/node_modules
}

# Starts MinIO with the bucket "lake", and exports the AWS_* variables that reach it.
start_minio() {
  local address
  address=127.0.0.1:$(free_port)
  AWS_SECRET_ACCESS_KEY=$(openssl rand -hex 16)
  export AWS_ACCESS_KEY_ID=squire AWS_SECRET_ACCESS_KEY AWS_REGION=us-east-1
  export AWS_ENDPOINT_URL=http://$address AWS_ALLOW_HTTP=true AWS_EC2_METADATA_DISABLED=true
  unset AWS_SESSION_TOKEN AWS_PROFILE AWS_ENDPOINT AWS_ENDPOINT_URL_S3
  mkdir -p minio/lake
  MINIO_UPDATE=off MINIO_BROWSER=off MINIO_ROOT_USER=$AWS_ACCESS_KEY_ID \
    MINIO_ROOT_PASSWORD=$AWS_SECRET_ACCESS_KEY minio server --address "$address" minio >minio.log 2>&1 &
  wait_for curl --fail --silent --noproxy '*' "$AWS_ENDPOINT_URL/minio/health/cluster"
}

start() {
  say "Starting etcd, kube-apiserver, MinIO and the operator"
  work=$(mktemp -d)
  cd "$work"
  trap stop EXIT
  export KUBECONFIG=$work/kubernetes/kubeconfig KUBECACHEDIR=$work/kubernetes/cache
  # The control plane stops when this script closes the pipe, however the script ends.
  exec 3> >("$root/dev/control-plane" kubernetes >control-plane.log 2>&1)
  start_minio 3>&-
  wait_for grep ready control-plane.log
  "$java" -Dquarkus.http.port=0 -Dsquire.executor=process -Dsquire.cli="$squire" -Dsquire.work-dir=runs \
    -jar "$root/operator/target/quarkus-app/quarkus-run.jar" >operator.log 2>&1 3>&- &
}

stop() {
  exec 3>&-
  stop_jobs
  rm -rf "$work"
}

# Versions and fragments as the operator reports them, and bytes as they lie in the bucket.
measure() {
  local versions fragments bytes
  bytes=$("$squire" files $table -o json | node -p 'JSON.parse(fs.readFileSync(0)).totalBytes')
  wait_for status_is_current
  versions=$(kubectl get lancetable docs --output 'jsonpath={.status.versionCount}')
  fragments=$(kubectl get lancetable docs --output 'jsonpath={.status.fragmentCount}')
  printf '%-17s versions: %-4s fragments: %-4s bytes: %s\n' "$1" "$versions" "$fragments" "$bytes" | tee -a figures
}

status_is_current() {
  [ -z "${last_run:-}" ] || kubectl get lancetable docs --output 'jsonpath={.status..lastRun}' | grep -w "$last_run"
}

run_now() {
  last_run=$2
  kubectl create --filename - <<END
apiVersion: squire.dev/v1alpha1
kind: MaintenanceRun
metadata: {name: $2}
spec: {tableRef: {name: docs}, operation: $1}
END
  show kubectl wait --for=condition=Succeeded "maintenancerun/$2" --timeout=3m
  kubectl get "maintenancerun/$2" --output "jsonpath={.status.conditions[0].message}{'\n'}"
}

# What a reader does beside its scan. It ends with the reader.
renew_while_alive() {
  while kill -0 "$1" 2>/dev/null; do
    kubectl patch readerlease slow-scan --type merge \
      --patch "{\"spec\": {\"renewTime\": \"$(date -u +%Y-%m-%dT%H:%M:%SZ)\"}}" >/dev/null
    sleep 2
  done
}

tell_the_story() {
  say "A writer makes a table in 300 small commits"
  node "$root/examples/demo/table.js" write 300
  kubectl create secret generic lake --from-literal=AWS_ENDPOINT_URL="$AWS_ENDPOINT_URL" \
    --from-literal=AWS_ACCESS_KEY_ID="$AWS_ACCESS_KEY_ID" --from-literal=AWS_SECRET_ACCESS_KEY="$AWS_SECRET_ACCESS_KEY"
  show kubectl apply --filename "$root/examples/demo/docs.yaml"
  show kubectl wait --for=condition=Ready lancetable/docs --timeout=2m
  measure "At first"

  say "A reader leases version 200, and starts a slow scan"
  kubectl create --filename - <<END
apiVersion: squire.dev/v1alpha1
kind: ReaderLease
metadata: {name: slow-scan}
spec: {tableRef: {name: docs}, version: 200, holderIdentity: demo, leaseDurationSeconds: 15}
END
  show kubectl wait --for=condition=Ready readerlease/slow-scan --timeout=1m
  node "$root/examples/demo/table.js" scan 200 resume >scan.log 2>&1 3>&- &
  local reader=$!
  renew_while_alive $reader 3>&- &
  wait_for grep 'read 2000' scan.log
  cat scan.log

  say "Half way through the scan, compaction and cleanup run"
  run_now Compaction compact
  run_now Cleanup cleanup-with-lease
  measure "With the lease"
  show "$squire" versions $table --keep-within 0s --allow-unsafe

  say "The scan goes on"
  touch resume
  wait_for grep 'the scan' scan.log
  tail -n +3 scan.log
  grep -q 'every row' scan.log

  say "The reader is killed, so nothing renews its lease"
  { kill -KILL $reader && wait $reader; } 2>/dev/null || true
  show kubectl wait '--for=jsonpath={.status.conditions[0].reason}=Expired' readerlease/slow-scan --timeout=2m

  say "The next cleanup frees the space"
  run_now Cleanup cleanup-after-expiry
  measure "After it expired"
  show kubectl get squire

  say "Before and after"
  cat figures
}

stay_up() {
  {
    echo "export PATH='$servers/bin:${squire%/*}':\"\$PATH\""
    export -p | grep -E ' (KUBECONFIG|AWS_[A-Z0-9_]+)=' | sed 's/^declare -x/export/'
  } >env.sh
  say "Everything stays up until you press Ctrl-C. In another terminal:"
  echo "  . $work/env.sh; kubectl get squire; squire versions $table"
  wait
}

prepare
start
tell_the_story
! $keep || stay_up
