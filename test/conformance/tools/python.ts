import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { cachedTool, requireDebianPackages, run } from '../../support/machine';

const dbtCore = 'dbt-core==1.11.7';

const requirements = {
  dbt: [dbtCore, 'dbt-duckdb==1.11.0', 'dbt-postgres==1.11.0', 'duckdb==1.5.1', 'dbt-tests-adapter==1.20.0'],
  spark: [dbtCore, 'dbt-spark[session]', 'pyspark==3.5.5'],
  'pre-commit': ['pre-commit==4.7.0'],
};

/** A virtual environment with one of these tools, made on first use. Run its programs with `env`, which turns telemetry off. */
export function pythonEnvironment(name: keyof typeof requirements) {
  const folder = cachedTool(name, requirements[name], (target) => {
    run('python3', ['-m', 'venv', target]);
    run(join(target, 'bin', 'pip'), ['install', '--quiet', '--disable-pip-version-check', ...requirements[name]]);
  });
  const python = join(folder, 'bin', 'python');
  return {
    python,
    dbt: join(folder, 'bin', 'dbt'),
    env: {
      ...process.env,
      DO_NOT_TRACK: '1',
      DBT_SEND_ANONYMOUS_USAGE_STATS: 'false',
      TZ: 'UTC',
      PYSPARK_PYTHON: python,
      SPARK_LOCAL_IP: '127.0.0.1',
    },
  };
}

/** The library to put in LD_PRELOAD so that dbt and DuckDB take their clock from FAKETIME. */
export function faketimeLibrary() {
  requireDebianPackages('libfaketime');
  const files = execFileSync('dpkg-query', ['-L', 'libfaketime'], { encoding: 'utf8' }).split('\n');
  return files.find((file) => file.endsWith('/libfaketime.so.1'))!;
}

/** The Iceberg runtime for the pinned Spark, from Maven Central. */
export function icebergJar() {
  const [artifact, version] = ['iceberg-spark-runtime-3.5_2.12', '1.6.1'];
  const folder = cachedTool('iceberg', [artifact, version], (target) => {
    const coordinates = `org.apache.iceberg:${artifact}:${version}`;
    run('mvn', ['-q', 'dependency:copy', `-Dartifact=${coordinates}`, `-DoutputDirectory=${target}`]);
  });
  return join(folder, `${artifact}-${version}.jar`);
}
