import { serveAnalysis } from '../../worker/analysis-thread';
import { AnalysisService } from './analysis-service';

serveAnalysis((reporter) => new AnalysisService(reporter));
